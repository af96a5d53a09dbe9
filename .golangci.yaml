version: "2"
run:
  build-tags: [renderings, kwok, compat, argocd]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gochecknoinits, gocritic, intrange, makezero, misspell, nilerr, nolintlint, predeclared, revive, unconvert, unparam, wastedassign]
  settings:
    depguard:
      # The layers of docs/contributing/architecture.md: each may import only those before it.
      rules:
        facts:
          files: ["**/internal/text/**", "**/internal/field/**", "**/internal/parallel/**", "**/pkg/requirement/**", "**/pkg/finding/**", "**/pkg/provider/**", "**/pkg/catalog/**", "**/pkg/release/**", "**/pkg/model/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/internal/karpenter
            - pkg: github.com/plumbline-k8s/plumbline/internal/rules
            - pkg: github.com/plumbline-k8s/plumbline/pkg/mutate
            - pkg: github.com/plumbline-k8s/plumbline/pkg/validate
            - pkg: github.com/plumbline-k8s/plumbline/internal/source
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        karpenter:
          files: ["**/internal/karpenter/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/internal/rules
            - pkg: github.com/plumbline-k8s/plumbline/pkg/mutate
            - pkg: github.com/plumbline-k8s/plumbline/pkg/validate
            - pkg: github.com/plumbline-k8s/plumbline/internal/source
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        rules:
          files: ["**/internal/rules/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/pkg/mutate
            - pkg: github.com/plumbline-k8s/plumbline/pkg/validate
            - pkg: github.com/plumbline-k8s/plumbline/internal/source
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        mutate:
          files: ["**/pkg/mutate/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/pkg/validate
            - pkg: github.com/plumbline-k8s/plumbline/internal/source
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        validate:
          files: ["**/pkg/validate/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/internal/source
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        source:
          files: ["**/internal/source/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        command:
          files: ["**/internal/command/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/internal/webhook
        webhook:
          files: ["**/internal/webhook/**", "!$test"]
          deny:
            - pkg: github.com/plumbline-k8s/plumbline/internal/command
        pure:
          files: ["**/pkg/**", "**/internal/text/**", "**/internal/field/**", "**/internal/parallel/**", "**/internal/karpenter/**", "**/internal/rules/**", "!$test"]
          deny:
            - {pkg: os, desc: the engine does no I/O}
            - {pkg: net/http, desc: the engine does no I/O}
            - {pkg: k8s.io/client-go, desc: the engine does no I/O}
        product:
          files: ["**/cmd/**", "**/pkg/**", "**/internal/**", "!**/internal/testing/**", "!$test"]
          deny:
            - {pkg: github.com/plumbline-k8s/plumbline/internal/testing, desc: it is for tests}
            - {pkg: sigs.k8s.io/karpenter, desc: it knows one release and changes global state}
            - {pkg: github.com/aws/karpenter-provider-aws, desc: it knows one release and changes global state}
        server:
          files: ["**/cmd/webhook/**", "**/internal/webhook/**", "**/internal/source/manifest/**", "**/internal/source/config/**", "**/internal/source/cluster/**", "!$test"]
          deny:
            - {pkg: github.com/plumbline-k8s/plumbline/internal/source/inventory, desc: the server links no renderer}
            - {pkg: github.com/plumbline-k8s/plumbline/internal/source/tree, desc: the server links no renderer}
            - {pkg: github.com/plumbline-k8s/plumbline/internal/source/helm, desc: the server links no renderer}
            - {pkg: github.com/plumbline-k8s/plumbline/internal/source/kustomize, desc: the server links no renderer}
            - {pkg: github.com/plumbline-k8s/plumbline/internal/source/terraform, desc: the server links no renderer}
    errcheck:
      # Failing to print, or to close what was only read, leaves nothing to do.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln, os.RemoveAll, (*os.File).Close, (*os.Root).Close, (io.Closer).Close, (net.Conn).Close, (net.Listener).Close, (*crypto/tls.Conn).Close, (*io.PipeWriter).Close]
    misspell:
      ignore-rules: [famliy, mian, wrokers]
    nolintlint:
      require-explanation: true
    revive:
      enable-default-rules: true
      rules:
        - name: dot-imports
          arguments: [{allowedPackages: [github.com/plumbline-k8s/plumbline/internal/testing/fixture]}]
    staticcheck:
      dot-import-whitelist: [github.com/plumbline-k8s/plumbline/internal/testing/fixture]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
