package manifest

import (
	"encoding/json"
	"path"
	"path/filepath"
	"strings"
)

// Deployer is what applies files to a cluster.
type Deployer struct {
	// Name is what messages call it, such as `the Application "pools"`.
	Name string
	// File and Line are where it is written. File is a path that the user could type.
	File string
	Line int
	// Place is a path that tells it from every other deployer. It is empty for a kustomization and a Terraform module,
	// whose Rendering does that.
	Place string
	// Destination names the cluster. It is empty where the files do not.
	Destination string
	// KeepsRemoved is true where it deletes nothing. LeavesBehind is true where its objects outlive the deployer itself.
	KeepsRemoved, LeavesBehind bool
}

// Within returns a Place below another, for a deployer with this name.
func Within(place, name string) string {
	return path.Join(place, "("+strings.ReplaceAll(name, "/", " ")+")")
}

// Application is a folder of the repository, as a deployer applies it.
type Application struct {
	Deployer *Deployer
	// Folder is a name in the repository. It is empty for a chart that is kept elsewhere.
	Folder string
	// IsOpen is true where some of what the deployer passes on could not be worked out.
	IsOpen bool

	// Recurse takes in the subfolders of a plain folder, and Include and Exclude are patterns for its files.
	Recurse          bool
	Include, Exclude string
	// Overlay holds the fields of a kustomization that is laid over the folder. It may be nil.
	Overlay map[string]json.RawMessage
	// Variables take the place of ${NAME}. They are nil where nothing is substituted.
	Variables map[string]string

	// IsChart is true where the folder must be a chart. Values are laid over its defaults, the last on top.
	IsChart                bool
	Values                 []HelmValues
	ReleaseName, Namespace string
}

// HelmValues is one layer of a chart's values: a file, a text, or assignments as --set takes them.
type HelmValues struct {
	// File is a name in the repository. With Text or Set, it is where those are written, and may be empty.
	File       string
	IsOptional bool
	Text       string
	Set        string
	IsString   bool
}

// Statement is what a file says of a cluster, other than an object in it.
type Statement struct {
	// Version is that of Karpenter's chart, as it is written. IsCRDs is true where the chart has only the CRDs.
	Version string
	IsCRDs  bool
	// IsAssumed is true where the Version is a default, or the chart may be another of the same name.
	IsAssumed bool
	// NodeLabels are those of a group of nodes that Karpenter does not make.
	NodeLabels map[string]string
	// MovedFrom and MovedTo are addresses in Terraform. Without MovedTo, what is there is forgotten and not destroyed.
	MovedFrom, MovedTo string
}

// Installing returns the Statement that an install of a chart makes, or nil if the chart is not Karpenter's.
func Installing(repository, chart, version string) *Statement {
	whole := strings.Trim(repository+"/"+chart, "/.")
	name := path.Base(whole)
	if name != "karpenter" && name != "karpenter-crd" || version == "" || strings.Contains(version, "${") {
		return nil
	}
	// Mirrors keep the versions, but others' charts of the same name do not.
	isOfficial := strings.Contains(whole, "karpenter/karpenter") || strings.Contains(whole, "karpenter.sh") || strings.Contains(whole, "karpenter-provider-")
	return &Statement{Version: version, IsCRDs: name != "karpenter", IsAssumed: !isOfficial}
}

// State adds a Statement, if there is one.
func (out *Output) State(statement *Statement, at Document) {
	if statement != nil {
		out.Documents = append(out.Documents, &Document{
			File: at.File, Line: at.Line, Rendering: at.Rendering, Deployer: at.Deployer, Statement: statement,
		})
	}
}

// Planned is what a Terraform plan does to an object.
type Planned struct {
	// Before is nil for an object that is created.
	Before *Document
	// Deletes is true where the object goes, and Replaces where it is then made again.
	Deletes, Replaces bool
}

// SharedFolders counts the folders with which two paths both start.
func SharedFolders(a, b string) int {
	first, second := strings.Split(filepath.ToSlash(filepath.Dir(a)), "/"), strings.Split(filepath.ToSlash(filepath.Dir(b)), "/")
	count := 0
	for count < min(len(first), len(second)) && first[count] == second[count] {
		count++
	}
	return count
}
