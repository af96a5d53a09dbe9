package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func twoPools() files {
	return files{"infra/pools/web.yaml": pool("web", amd64), "infra/pools/gpu.yaml": pool("gpu", arm64)}
}

func TestDiffComparesWithTheMergeBase(t *testing.T) {
	t.Parallel()
	// After the branch has left it, main gains a pool and repairs another.
	onBranch := func(t *testing.T) folder {
		repo := newRepository(t, twoPools())
		repo.commit(files{"faulty.yaml": pool("faulty", x86)})
		repo.git("branch", "topic")
		repo.commit(files{"later.yaml": pool("later", amd64), "faulty.yaml": pool("faulty", amd64)})
		repo.git("switch", "topic")
		repo.commit(files{"README": "a change\n"})
		return repo
	}
	parallel(t, "what main did is not the branch's change", func(t *testing.T) {
		wantClean(t, onBranch(t).report("diff --git main"))
	})
	parallel(t, "what the branch did is", func(t *testing.T) {
		repo := onBranch(t)
		repo.git("rm", "infra/pools/gpu.yaml")
		repo.commit(nil)
		repo.write(files{"uncommitted.yaml": pool("uncommitted", x86)})
		report := repo.report("diff --git main")
		wantFinding(t, report, like{rule: "pool-removed", name: "gpu"})
		wantFinding(t, report, like{severity: "error", name: "uncommitted"})
	})
}

func TestDiffLeavesOutIgnoredFiles(t *testing.T) {
	t.Parallel()
	setUp := func(t *testing.T) folder {
		repo := newRepository(t, twoPools())
		repo.commit(files{".gitignore": "build/\n"})
		return repo
	}
	parallel(t, "one is no change", func(t *testing.T) {
		repo := setUp(t)
		repo.write(files{"build/pool.yaml": pool("faulty", x86)})
		wantClean(t, repo.report("diff --git HEAD"))
	})
	parallel(t, "one does not cover a removal", func(t *testing.T) {
		repo := setUp(t)
		repo.write(files{"build/gpu.yaml": repo.read("infra/pools/gpu.yaml")})
		must(t, os.Remove(repo.path("infra/pools/gpu.yaml")))
		wantFinding(t, repo.report("diff --git HEAD"), like{rule: "pool-removed", name: "gpu"})
	})
	parallel(t, "a move to a file that is not ignored is no removal", func(t *testing.T) {
		repo := setUp(t)
		must(t, os.Rename(repo.path("infra/pools/gpu.yaml"), repo.path("gpu.yaml")))
		wantClean(t, repo.report("diff --git HEAD"))
	})
	parallel(t, "a tracked file counts though a pattern matches it", func(t *testing.T) {
		repo := setUp(t)
		repo.commit(files{".gitignore": "gpu.yaml\n"})
		wantClean(t, repo.report("diff --git HEAD"))
		must(t, os.Remove(repo.path("infra/pools/gpu.yaml")))
		wantFinding(t, repo.report("diff --git HEAD"), like{rule: "pool-removed", name: "gpu"})
	})
}

func TestDiffNamesAFileTooLargeToCopy(t *testing.T) {
	t.Parallel()
	const mebibyte = 1 << 20
	padding := strings.Repeat("---\n# "+strings.Repeat("x", mebibyte)+"\n", 17)
	repo := newRepository(t, files{"web.yaml": pool("web", amd64), "large.yaml": pool("gpu", arm64) + padding})
	repo.git("rm", "large.yaml")
	wantFinding(t, repo.report("diff --git HEAD"), like{mention: "large.yaml"})
}

func TestAnnotationsHavePathsFromTheRepositorysRoot(t *testing.T) {
	t.Parallel()
	for format, pathPattern := range map[string]string{"github": `(?m)^::\w+ file=([^,]*)`, "sarif": `"uri": *"([^"]*)"`} {
		// Every path that the command gives must be the wanted one.
		wantPaths := func(f folder, command, rule, want string) (count int) {
			result := f.run(command + " -o " + format)
			wantShown(f.t, result, rule)
			paths := regexp.MustCompile(pathPattern).FindAllStringSubmatch(result.Stdout, -1)
			for _, path := range paths {
				if path[1] != want {
					f.t.Errorf("%s gives the path %s, want %s", command, path[1], want)
				}
			}
			return len(paths)
		}
		for name, c := range map[string]struct{ workDir, command string }{
			"check at the root":      {".", "check ."},
			"check in a subfolder":   {"infra", "check ."},
			"check of a path upward": {"infra/pools", "check ../pools"},
			"diff in a subfolder":    {"infra", "diff --git HEAD"},
		} {
			parallel(t, format+"/"+name, func(t *testing.T) {
				repo := newRepository(t, twoPools())
				repo.write(files{"infra/pools/new.yaml": pool("new", x86)})
				if wantPaths(repo.in(c.workDir), c.command, "invalid-value", "infra/pools/new.yaml") == 0 {
					t.Error("the finding has no path")
				}
			})
		}
		// A finding may have no path, since the file is gone.
		parallel(t, format+"/a deleted file", func(t *testing.T) {
			repo := newRepository(t, twoPools())
			repo.git("rm", "infra/pools/gpu.yaml")
			wantPaths(repo, "diff --git HEAD", "pool-removed", "infra/pools/gpu.yaml")
			wantPaths(repo.in("infra"), "diff --git HEAD", "pool-removed", "infra/pools/gpu.yaml")
		})
	}
}
