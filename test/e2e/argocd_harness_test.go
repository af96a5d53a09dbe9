//go:build argocd

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	. "github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/internal/testing/testenv"
)

// argoCD is a running Argo CD, and the Git repository that it syncs.
type argoCD struct {
	env
	checkout, url string
}

// application is what the tests read of an Application's status.
type application struct {
	Sync           struct{ Status, Revision string }
	Conditions     []struct{ Type, Message string }
	OperationState struct {
		Phase, Message string
		RetryCount     int
		SyncResult     struct{ Revision string }
	}
}

func requireIsolation(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagUp != 0 && candidate.Flags&net.FlagLoopback == 0 {
			t.Fatal("Argo CD's controller listens on every interface: run this through hack/isolate, as make argocd does")
		}
	}
}

// startArgoCD runs the two programs that sync. Argo CD's own API server only serves its UI and CLI.
func startArgoCD(in *installation) argoCD {
	a := argoCD{env: in.env, checkout: filepath.Join(in.TempDir(), "repository")}
	a.must(os.CopyFS(filepath.Join(a.checkout, "charts", "plumbline"), os.DirFS(filepath.Join(testenv.Root(), "charts", "plumbline"))))
	a.git("init", "--initial-branch=main")
	a.configure()

	git, redis, repoServer := testenv.FreeAddress(), testenv.FreeAddress(), testenv.FreeAddress()
	a.url = "git://" + git + "/repository"
	a.daemon("git", git, exec.Command("git", "daemon", "--export-all", "--listen=127.0.0.1", "--port="+portOf(git), "--base-path="+filepath.Dir(a.checkout)))
	a.daemon("redis", redis, exec.Command(os.Getenv("REDIS_SERVER"), "--bind", "127.0.0.1", "--port", portOf(redis), "--save", ""))

	home := a.TempDir()
	component := func(name string, args ...string) *exec.Cmd {
		command := exec.Command(os.Getenv("ARGOCD"), append(args, "--redis="+redis, "--logformat=text")...)
		command.Env = []string{
			"ARGOCD_BINARY_NAME=" + name, "KUBECONFIG=" + a.Kubeconfig, "PATH=" + filepath.Dir(in.helm) + ":" + os.Getenv("PATH"), "ARGOCD_GPG_ENABLED=false",
			// The defaults are fixed paths, which two runs on one machine would share.
			"HOME=" + home, "TMPDIR=" + home, "ARGOCD_ASK_PASS_SOCK=" + filepath.Join(home, "ask"), "ARGOCD_PLUGINSOCKFILEPATH=" + a.TempDir(),
			"ARGOCD_TLS_DATA_PATH=" + home, "ARGOCD_SSH_DATA_PATH=" + home,
		}
		return command
	}
	a.daemon("the repo server", repoServer, component("argocd-repo-server", "--disable-tls",
		"--address=127.0.0.1", "--port="+portOf(repoServer), "--metrics-address=127.0.0.1", "--metrics-port="+portOf(testenv.FreeAddress())))
	metrics := testenv.FreeAddress()
	a.daemon("the application controller", metrics, component("argocd-application-controller", "--namespace=argocd",
		"--repo-server="+repoServer, "--repo-server-plaintext", "--commit-server="+testenv.FreeAddress(), "--metrics-port="+portOf(metrics)))
	return a
}

func portOf(address string) string { return strings.TrimPrefix(address, "127.0.0.1:") }

// configure stores what Argo CD's manifests would. Its package has no CRDs, and the controller needs no schema.
func (a argoCD) configure() {
	for _, kind := range []string{"Application", "AppProject"} {
		plural := strings.ToLower(kind) + "s"
		a.admitted(fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %s.argoproj.io},
spec: {group: argoproj.io, scope: Namespaced, names: {plural: %[1]s, kind: %s},
versions: [{name: v1alpha1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`, plural, kind))
		a.await("the CRD of "+kind, func() bool { return a.Kubectl("", "get", plural).Status == 0 })
	}
	credentials, err := json.Marshal(map[string]any{"tlsClientConfig": map[string][]byte{"caData": a.Config.CAData, "certData": a.Config.CertData, "keyData": a.Config.KeyData}})
	a.must(err)
	const partOf = "namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}"
	a.expect(a.Kubectl(Stream(
		"{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}",
		// Argo CD's manifests exclude Leases, and the program alone does not. It runs outside the cluster, so it gets an address.
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, `+partOf+`},
data: {resource.exclusions: "[{apiGroups: [coordination.k8s.io], kinds: [Lease]}]", cluster.inClusterEnabled: "false"}}`,
		fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: cluster, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster}},
stringData: {name: test, server: %q, config: %q}}`, strings.TrimSuffix(a.Config.Host, "/"), credentials),
		"{apiVersion: v1, kind: Secret, metadata: {name: argocd-secret, "+partOf+"}, stringData: {server.secretkey: unused}}",
		`{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {name: default, namespace: argocd},
spec: {sourceRepos: ["*"], destinations: [{server: "*", namespace: "*"}], clusterResourceWhitelist: [{group: "*", kind: "*"}]}}`,
	), "create", "-f", "-"), 0)
}

// daemon runs a program until the test ends, and waits until it listens.
func (a argoCD) daemon(name, address string, command *exec.Cmd) {
	log, err := os.Create(filepath.Join(a.TempDir(), "log"))
	a.must(err)
	defer log.Close()
	command.Dir = filepath.Dir(log.Name())
	command.Stdout = log
	command.Stderr = log
	// git daemon and the repo server have children, which must end with them.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	a.must(command.Start())
	a.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL) // it may have ended already
		_ = command.Wait()                                      // it was killed
		if text, _ := os.ReadFile(log.Name()); a.Failed() {
			a.Logf("the log of %s ends:\n%s", name, text[max(len(text)-4000, 0):])
		}
	})
	a.await(name+" to listen", func() bool {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			connection.Close()
		}
		return err == nil
	})
}

func (a argoCD) git(args ...string) string {
	a.Helper()
	settings := []string{"-C", a.checkout, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"}
	return strings.TrimSpace(a.expect(a.Exec("git", "", append(settings, args...)...), 0).Stdout)
}

// commit records the checkout, and moves the Application's branch there. With a branch each, no step's commit syncs another's objects.
func (a argoCD) commit(app string) (revision string) {
	a.Helper()
	a.git("add", "--all")
	a.git("commit", "--message=Change "+app)
	a.git("branch", "--force", app)
	return a.git("rev-parse", "HEAD")
}

func (a argoCD) write(name, content string) {
	path := filepath.Join(a.checkout, name)
	a.must(os.MkdirAll(filepath.Dir(path), 0o700))
	a.must(os.WriteFile(path, []byte(content), 0o600))
}

// declare stores an Application with automated sync. A limit of -1 retries for ever.
func (a argoCD) declare(app, source, destination string, retries int) {
	a.Helper()
	a.admitted(fmt.Sprintf(`{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: %s, namespace: argocd},
spec: {project: default, source: {repoURL: %q, targetRevision: %[1]s, %[3]s}, destination: {name: test, namespace: %s},
syncPolicy: {automated: {prune: true}, retry: {limit: %d, backoff: {duration: 2s, factor: 1}}}}}`, app, a.url, source, destination, retries))
}

// create commits objects to a folder of their own, and makes an Application of it.
func (a argoCD) create(app string, retries int, objects ...string) (revision string) {
	a.Helper()
	a.write(app+"/objects.yaml", Stream(objects...))
	revision = a.commit(app)
	a.declare(app, "path: "+app, "shop", retries)
	return revision
}

// push commits objects in place of those that the Application had.
func (a argoCD) push(app string, objects ...string) (revision string) {
	a.Helper()
	a.write(app+"/objects.yaml", Stream(objects...))
	revision = a.commit(app)
	a.refresh(app)
	return revision
}

// refresh does what a Git host's webhook would. Argo CD by itself looks only every few minutes.
func (a argoCD) refresh(app string, annotations ...string) {
	a.Helper()
	a.kubectl(append([]string{"annotate", "--overwrite", "-n", "argocd", "application/" + app, "argocd.argoproj.io/refresh=normal"}, annotations...)...)
}

// awaitStatus uses no kubectl, since one for each poll would take the CPU from Argo CD.
func (a argoCD) awaitStatus(app, what string, holds func(application) bool) (status application) {
	a.Helper()
	applications := a.Dynamic.Resource(schema.GroupVersionResource{Group: "argoproj.io", Version: "v1alpha1", Resource: "applications"}).Namespace("argocd")
	err := testenv.Await(app+" "+what, func() bool {
		stored, err := applications.Get(a.Context(), app, metav1.GetOptions{})
		a.must(err)
		data, err := json.Marshal(stored.Object["status"])
		a.must(err)
		status = application{}
		a.must(json.Unmarshal(data, &status))
		return holds(status)
	})
	if err != nil {
		a.Fatalf("%v: its status is %+v", err, status)
	}
	return status
}

// awaitSync waits until the sync of a revision has ended in this phase, and the comparison after it has this result.
func (a argoCD) awaitSync(app, revision, phase, result string) application {
	a.Helper()
	return a.awaitStatus(app, "to be "+phase+" and "+result, func(status application) bool {
		operation := status.OperationState
		return operation.SyncResult.Revision == revision && operation.Phase == phase && status.Sync.Revision == revision && status.Sync.Status == result
	})
}

func (a argoCD) awaitSynced(app, revision string) application {
	a.Helper()
	return a.awaitSync(app, revision, "Succeeded", "Synced")
}
