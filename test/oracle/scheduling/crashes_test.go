package scheduling

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	awsv1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	awsoptions "github.com/aws/karpenter-provider-aws/pkg/operator/options"
	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily"
	"github.com/aws/karpenter-provider-aws/pkg/providers/launchtemplate"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/karpenter/pkg/operator/options"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws"
	"github.com/plumbline-k8s/plumbline/internal/karpenter/crash"
	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/catalog"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
	"github.com/plumbline-k8s/plumbline/pkg/requirement"
)

func classWithVolumes(random *rand.Rand) string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	mappings := ""
	for range random.IntN(4) {
		mappings += "{" + oneOf("", "deviceName: /dev/xvda, ", "deviceName: /dev/xvdb, ", "deviceName: /dev/sda1, ", "deviceName: null, ") +
			oneOf("", "", "rootVolume: true, ", "rootVolume: false, ") +
			oneOf("", "ebs: null", "ebs: {snapshotID: snap-1}", "ebs: {snapshotID: snap-1}", "ebs: {volumeSize: 50Gi}", "ebs: {volumeSize: 50Gi}", "ebs: {volumeSize: Ti}") + "}, "
	}
	images := oneOf(
		"amiSelectorTerms: [{alias: "+oneOf("al2", "al2023", "bottlerocket", "windows2019", "windows2022", "windows2025")+"@latest}]"+oneOf("", "", ", amiFamily: Custom"),
		"amiSelectorTerms: [{id: ami-1}], amiFamily: "+oneOf("AL2", "AL2023", "Bottlerocket", "Windows2022", "Custom"),
	)
	return fixture.ClassWith("spec: {role: node, subnetSelectorTerms: [{id: subnet-1}], securityGroupSelectorTerms: [{id: sg-1}], " +
		images + oneOf("", ", instanceStorePolicy: RAID0") + ", blockDeviceMappings: [" + mappings + "]}")
}

func panics(run func()) (did bool) {
	defer func() { did = recover() != nil }()
	run()
	return false
}

func TestCrashesAreTheProvidersPanics(t *testing.T) {
	ctx := awsoptions.ToContext(options.ToContext(context.Background(), &options.Options{}), &awsoptions.Options{})
	newest := must(release.ID{}.For(provider.AWS))
	withAndWithoutDisks := describeAll(catalog.EC2().Select(provider.InstanceType, requirement.OneOf("m5d.large", "m5.large")))
	random := rand.New(rand.NewPCG(1, 2))
	tally := map[string]int{}
	for range 3000 {
		written := classWithVolumes(random)
		data := fixture.JSON(t, written)
		if len(newest.Schema.Validate(data)) > 0 {
			continue
		}
		var class awsv1.EC2NodeClass
		if err := json.Unmarshal(data, &class); err != nil {
			t.Fatalf("%s: %v", written, err)
		}
		inListing := panics(func() { newCloud(ctx, &class, withAndWithoutDisks) })
		inLaunch := panics(func() {
			template := &amifamily.LaunchTemplate{Options: &amifamily.Options{}, BlockDeviceMappings: class.Spec.BlockDeviceMappings, MetadataOptions: &awsv1.MetadataOptions{}}
			launchtemplate.NewCreateLaunchTemplateInputBuilder(template, corev1.IPv4Protocol, "").Build(ctx)
		})
		causes := slices.DeleteFunc(aws.Crashes(fixture.Decode(t, written), newest), func(c crash.Cause) bool { return c.IsLikely })
		stopsListing := slices.ContainsFunc(causes, func(c crash.Cause) bool { return c.Reach == crash.Listing })
		if stopsListing != inListing || (len(causes) > 0) != (inListing || inLaunch) {
			t.Fatalf("listing panics: %t, and launching: %t. We predict %+v for %s", inListing, inLaunch, causes, written)
		}
		tally[fmt.Sprintf("listing %t, launch %t", inListing, inLaunch)]++
	}
	if len(tally) < 4 {
		t.Errorf("some outcome never came up: %v", tally)
	}
}
