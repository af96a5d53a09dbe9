package validate

import "github.com/plumbline-k8s/plumbline/pkg/finding"

// These rules are about a move between releases, so plumbline preflight reports them.
var (
	targetLacksKind = Rule{
		Name: "target-lacks-kind", Severity: finding.Warning,
		Summary:   "The target release does not have this kind.",
		Karpenter: "The objects stop having any effect, and are deleted if their CRD is removed. Nothing gets stuck.",
		Example:   commandExample("preflight --from aws/1.7.4 --to aws/1.6.3", "preflight --from aws/1.7.4 --to aws/1.7.0", exampleOverlay("deal", "priceAdjustment: -10%")),
	}
	targetControllerRefuses = Rule{
		Name: "target-controller-refuses", Severity: finding.Error, Kinds: poolsAndOverlays,
		Summary:   "The object passes the target's CRD and fails its controller's checks.",
		Karpenter: "The object is stored, and stops working when the target's controller starts.",
		Example:   example("ondemand", "on-demand", examplePool(entry("karpenter.sh/capacity-type", "In", "ondemand"))).under("preflight --from aws/1.4.0 --to aws/1.5.1"),
	}
	claimsNotChecked = Rule{
		Name: "claims-not-checked", Severity: finding.Warning,
		Summary:   "The input has no NodeClaims, and the running release writes claims that the target refuses.",
		Karpenter: "Karpenter adds requirements to its claims that no pool shows, so clean files do not mean clean claims. Run preflight on the cluster.",
		Example:   commandExample("preflight --from aws/1.2.1 --to aws/1.0.8", "preflight --from aws/1.2.1 --to aws/1.0.9", examplePool()),
	}
	claimsStuck = Rule{
		Name: "claims-stuck", Severity: finding.Warning, Kinds: claims,
		Summary:   "A NodeClaim is refused by the release in use as well as by the target.",
		Karpenter: "The move does not cause this and does not cure it. Before Kubernetes 1.33 such a claim cannot finish terminating.",
		Example: commandExample("preflight --from aws/1.0.8 --to aws/1.0.7", "preflight --from aws/1.0.8 --to aws/1.0.9",
			exampleClaim("web", entry("karpenter.k8s.aws/ec2nodeclass", "In", "main"))),
	}
	upgradePath = Rule{
		Name: "upgrade-path", Severity: finding.Error,
		Summary:   "The move skips a step, or a CRD still lists v1beta1 among its stored versions.",
		Karpenter: "Only 1.0 converts between v1beta1 and v1. The API server refuses a CRD that drops a version in which objects may be stored.",
		Example:   commandExample("preflight --from aws/0.37.7 --to aws/1.1.0", "preflight --from aws/0.37.7 --to aws/1.0.14", examplePool()),
	}
	kubernetesVersion = Rule{
		Name: "kubernetes-version", Severity: finding.Warning,
		Summary:   "Upstream does not support the target release on this version of Kubernetes.",
		Karpenter: "The controller starts, but the combination is untested. Only the AWS provider's matrix is known.",
		Example:   commandExample("preflight --kubernetes 1.34 --from aws/1.6.3 --to aws/1.5.4", "preflight --kubernetes 1.34 --from aws/1.6.3 --to aws/1.6.0", examplePool()),
	}
	releaseDrift = Rule{
		Name: "release-drift", Severity: finding.Warning,
		Summary:   "The move may replace nodes, or changes what the controller does by default.",
		Karpenter: "A new version of the NodeClass hash is stamped on every claim, and upstream's guide says of 1.12.0 that nodes are marked as drifted. A feature gate may be gone or have another default.",
		Example:   commandExample("preflight --from aws/1.11.3 --to aws/1.12.0", "preflight --from aws/1.12.0 --to aws/1.12.2", examplePool()),
	}
	releaseAvoid = Rule{
		Name: "release-avoid", Severity: finding.Warning,
		Summary:   "Upstream warns against the target release.",
		Karpenter: "The release has a known regression, which a neighbouring patch release does not.",
		Example:   commandExample("preflight --from aws/1.8.3 --to aws/1.8.4", "preflight --from aws/1.8.3 --to aws/1.8.5", examplePool()),
	}
	crdsOutOfStep = Rule{
		Name: "crds-out-of-step", Severity: finding.Warning,
		Summary:   "The installed CRDs are not those of the running controller.",
		Karpenter: "Helm does not upgrade the CRDs of the karpenter chart. A controller that is newer than its CRDs writes claims that they refuse, and launches nothing.",
		Example: example("1.2.1", "1.0.8", exampleController("1.2.1", "SpotToSpotConsolidation=false")).
			under("preflight --crds-of aws/1.0.8 --to aws/1.2.3"),
	}
)
