// Package classes holds the rules on NodeClasses, and on the pools and claims that refer to them.
package classes

import "github.com/plumbline-k8s/plumbline/internal/rules/rule"

// Rules lists the rules of this package, causes before their effects.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		nodeClassKind, nodeClassMissing, nodeClassMismatch, zoneWithoutSubnet, neverLaunched,
		classCrashes, userData, amiFamilyMismatch, amiAnyVersion, amiLatest, gpuImage,
		noRoomForPods, podsPerCoreIgnored, morePodsThanAddresses, volumeBelowImage, volumeUnused, volumePerformance,
		autoModeLifetime, autoModeField,
	}
}
