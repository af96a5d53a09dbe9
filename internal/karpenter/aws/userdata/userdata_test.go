package userdata_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/userdata"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const (
	config      = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    flags: [--v=2]\n"
	header      = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"B\"\n\n"
	configPart  = "--B\nContent-Type: application/node.eks.aws\n\n"
	scriptPart  = "--B\nContent-Type: text/x-shellscript\n\n#!/bin/bash\necho hello\n"
	end         = "--B--\n"
	bootstrap   = "#!/bin/bash\n/etc/eks/bootstrap.sh demo"
	kubernetes  = "[settings.kubernetes]\n"
	withItsFlag = " --kubelet-extra-args '--register-with-taints=karpenter.sh/unregistered:NoExecute'"
)

func class(t testing.TB, decode func([]byte) (*model.Object, error), family, content string) *model.Object {
	t.Helper()
	data, err := json.Marshal(map[string]any{
		"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass",
		"spec": map[string]string{"amiFamily": family, "userData": content},
	})
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return decoded
}

func TestFlaws(t *testing.T) {
	const none = userdata.Flaw(0)
	for name, c := range map[string]struct {
		family, content string
		want            userdata.Flaw
	}{
		"TOML":                            {"Bottlerocket", kubernetes + "event-qps = 20\n[settings.kubernetes.node-labels]\na = 'b'", none},
		"folded TOML":                     {"Bottlerocket", "[settings.kernel] lockdown = 'integrity'", userdata.NotTOML},
		"a script for Bottlerocket":       {"Bottlerocket", bootstrap, userdata.NotTOML},
		"a number in quotes":              {"Bottlerocket", kubernetes + "max-pods = '20'", userdata.WrongType},
		"a taint that is no list":         {"Bottlerocket", kubernetes + "node-taints = {a = 'b:NoSchedule'}", userdata.WrongType},
		"a table outside settings":        {"Bottlerocket", "[kubernetes]\nmax-pods = 20", userdata.OutsideSettings},
		"a NodeConfig":                    {"AL2023", config, none},
		"a script":                        {"AL2023", "#!/bin/bash\necho hello\n", none},
		"an archive":                      {"AL2023", header + configPart + config + scriptPart + end, none},
		"an archive with CRLF":            {"AL2023", strings.ReplaceAll(header+configPart+config+end, "\n", "\r\n"), none},
		"an empty archive":                {"AL2023", header + end, none},
		"a NodeConfig in base64":          {"AL2023", header + configPart + "a2luZDogTm9kZUNvbmZpZw==\n" + end, none},
		"an archive with no end":          {"AL2023", header + scriptPart, userdata.BrokenMIME},
		"a blank line first":              {"AL2023", "\n" + header + scriptPart + end, userdata.BrokenMIME},
		"no boundary":                     {"AL2", "Content-Type: text/x-shellscript\n\n#!/bin/bash", userdata.BrokenMIME},
		"another boundary":                {"AL2", strings.Replace(header, `"B"`, `"//"`, 1) + scriptPart + end, userdata.NoParts},
		"a part without a kind":           {"AL2023", header + configPart + "spec: {}\n" + end, userdata.BrokenNodeConfig},
		"flags that are no list":          {"AL2023", strings.Replace(config, "[--v=2]", "--v=2", 1), userdata.BrokenNodeConfig},
		"a NodeConfig that is not YAML":   {"AL2023", config + " bad: [", userdata.NodeConfigAsScript},
		"a script that is YAML":           {"AL2023", "#!/bin/bash\necho note: done\n", userdata.ScriptAsNodeConfig},
		"cloud-config":                    {"AL2023", "#cloud-config\nruncmd: [date]\n", userdata.ScriptAsNodeConfig},
		"TOML for AL2023":                 {"AL2023", kubernetes + "max-pods = 20", userdata.OtherFormat},
		"a NodeConfig for AL2":            {"AL2", config, userdata.OtherFormat},
		"a script for Windows":            {"Windows2022", "#!/bin/bash\ndate", userdata.OtherFormat},
		"PowerShell":                      {"Windows2022", "Write-Host hello", none},
		"bootstrap.sh on AL2023":          {"AL2023", bootstrap, userdata.AL2Path},
		"a path in a comment":             {"AL2023", "#!/bin/bash\n# was /etc/eks/bootstrap.sh\ndate", none},
		"a path that is tested for":       {"AL2023", "#!/bin/bash\n[ -f /etc/eks/bootstrap.sh ] && /etc/eks/bootstrap.sh demo", none},
		"bootstrap.sh run early":          {"AL2", bootstrap, userdata.NoTaint},
		"bootstrap.sh edited":             {"AL2", "#!/bin/bash\nsed -i s/a/b/ /etc/eks/bootstrap.sh\n", none},
		"no taint":                        {"Custom", bootstrap, userdata.NoTaint},
		"the taint":                       {"Custom", bootstrap + withItsFlag, none},
		"no taint in a NodeConfig":        {"Custom", header + configPart + config + end, userdata.NoTaint},
		"an image that starts itself":     {"Custom", "#!/bin/bash\n/opt/join", none},
		"a NodeConfig of no version":      {"AL2023", strings.Replace(config, "v1alpha1", "v1", 1), userdata.BrokenNodeConfig},
		"a NodeConfig in a script's part": {"AL2023", header + "--B\nContent-Type: text/x-shellscript\n\n" + config + end, userdata.NodeConfigInScriptPart},
		"a script that writes one":        {"AL2023", header + scriptPart + "cat >/etc/n.yaml <<EOF\n" + config + "EOF\n" + end, none},
		"a script after a NodeConfig":     {"AL2023", config + "---\n#!/bin/bash\ndate\n", userdata.ScriptAfterNodeConfig},
		"a path that is only printed":     {"AL2023", "#!/bin/bash\necho no /etc/eks/bootstrap.sh here\n", none},
		"a path that is printed into":     {"AL2023", "#!/bin/bash\necho {} >/etc/kubernetes/kubelet/kubelet-config.json\n", userdata.AL2Path},
		"AL2's package tool":              {"AL2023", "#!/bin/bash\namazon-linux-extras install epel\n", userdata.AL2Path},
		"the taint with another effect":   {"Custom", bootstrap + strings.Replace(withItsFlag, "NoExecute", "NoSchedule", 1), userdata.NoTaint},
		"kubeadm":                         {"Custom", "#!/bin/bash\nkubeadm join api:6443", userdata.NoTaint},
		"the kubelet itself":              {"Custom", "#!/bin/bash\n/usr/bin/kubelet \\\n  --kubeconfig /etc/k", userdata.NoTaint},
		"the kubelet's version":           {"Custom", "#!/bin/bash\nkubelet --version\nsystemctl enable kubelet --now", none},
		"too much":                        {"Custom", strings.Repeat("a", userdata.Limit+1), userdata.TooLarge},
	} {
		t.Run(name, func(t *testing.T) {
			got := []userdata.Flaw{none}
			for i, problem := range userdata.Check(class(t, model.Decode, c.family, c.content), release.Release{}).Problems {
				got = append(got[:i], problem.Flaw)
			}
			if !slices.Equal(got, []userdata.Flaw{c.want}) {
				t.Errorf("got flaws %v, want %v", got, c.want)
			}
		})
	}
}

func TestPlaceholders(t *testing.T) {
	for name, c := range map[string]struct {
		family, content string
		unknown         bool
	}{
		"may complete TOML":                  {"Bottlerocket", kubernetes + "max-pods = ${PODS}", true},
		"may be a blank":                     {"Bottlerocket", kubernetes + "max-pods = <MAX_PODS>", true},
		"may close an archive":               {"AL2023", header + scriptPart + "${more_parts}\n", true},
		"may be the boundary":                {"AL2023", header + scriptPart + "--${BOUNDARY}--\n", true},
		"in a command close no archive":      {"AL2023", header + scriptPart + "cd $HOME\n", false},
		"may hold the taint":                 {"Custom", bootstrap + " $ARGS", true},
		"passed on":                          {"Custom", "ARGS=\"${ARGS}\"\n" + bootstrap + " $ARGS", true},
		"are not the script's own variables": {"Custom", "ZONE=$(imds zone)\n" + bootstrap + " ${ZONE}", false},
		"leave a script a script":            {"Bottlerocket", bootstrap + " ${ARGS}", false},
		"leave a path there":                 {"AL2023", bootstrap + " ${ARGS}", false},
	} {
		t.Run(name, func(t *testing.T) {
			inFile := userdata.Check(class(t, model.DecodeManifest, c.family, c.content), release.Release{})
			if inFile.Unknown != c.unknown || (len(inFile.Problems) == 0) != c.unknown {
				t.Errorf("in a file: %+v", inFile)
			}
			if stored := userdata.Check(class(t, model.Decode, c.family, c.content), release.Release{}); len(stored.Problems) == 0 {
				t.Error("in a cluster, where nothing fills it in, it passes")
			}
		})
	}
}

func FuzzNothingIsQuoted(f *testing.F) {
	const secret = "hunter2"
	for _, seed := range []string{kubernetes + "max-pods = '", header + scriptPart, config + "[", bootstrap + " ", "["} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, start string) {
		for _, family := range []string{"AL2", "AL2023", "Bottlerocket", "Windows2022", "Custom"} {
			result := userdata.Check(class(t, model.Decode, family, start+secret), release.Release{})
			if strings.Contains(fmt.Sprint(result), secret) {
				t.Errorf("%s: %+v", family, result)
			}
		}
	})
}
