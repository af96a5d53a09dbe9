// Package userdata holds our reading of userData against the AWS provider's own.
package userdata

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aws/karpenter-provider-aws/pkg/providers/amifamily/bootstrap"

	"github.com/plumbline-k8s/plumbline/internal/karpenter/aws/userdata"
	"github.com/plumbline-k8s/plumbline/pkg/model"
	"github.com/plumbline-k8s/plumbline/pkg/provider"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

const archive = `MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="B"

--B
Content-Type: application/node.eks.aws

apiVersion: node.eks.aws/v1alpha1
kind: NodeConfig
--B
Content-Type: text/x-shellscript

#!/bin/bash
date
--B--
`

const settings = `[settings.kubernetes]
max-pods = 20
cluster-dns-ip = "10.0.0.10"
image-gc-high-threshold-percent = "85"
seccomp-default = true
allowed-unsafe-sysctls = ["a"]
[settings.kubernetes.kube-reserved]
cpu = "1"
[settings.kubernetes.node-taints]
a = ["b:NoSchedule"]
[settings.kernel]
lockdown = "integrity"
`

// damage makes one of the slips that an editor or a template does.
func damage(random *rand.Rand, content string) string {
	lines := strings.Split(content, "\n")
	at := random.IntN(len(lines))
	switch random.IntN(6) {
	case 0:
		lines = slices.Delete(lines, at, at+1)
	case 1:
		lines = slices.Insert(lines, at, "")
	case 2:
		lines[at] = " " + lines[at]
	case 3:
		lines[at] = lines[at][:random.IntN(len(lines[at])+1)]
	case 4:
		lines[at] = strings.ReplaceAll(lines[at], `"`, "")
	default:
		if key, _, isSetting := strings.Cut(lines[at], " = "); isSetting {
			values := []string{"1", "1.5", `"1"`, "true", `["a"]`, "[1]", "[]", "{a = 1}", `{a = "1",}`, "{\na = '1'\n}"}
			lines[at] = key + " = " + values[random.IntN(len(values))]
		}
	}
	return strings.Join(lines, "\n")
}

func problems(t *testing.T, family, content string) []userdata.Problem {
	t.Helper()
	data, err := json.Marshal(map[string]any{
		"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass",
		"spec": map[string]string{"amiFamily": family, "userData": content},
	})
	if err != nil {
		t.Fatal(err)
	}
	class, err := model.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	newest, err := release.ID{}.For(provider.AWS)
	if err != nil {
		t.Fatal(err)
	}
	return userdata.Check(class, newest).Problems
}

func weRefuse(t *testing.T, family, content string) bool {
	t.Helper()
	unreadable := []userdata.Flaw{userdata.NotTOML, userdata.WrongType, userdata.NewerTOML, userdata.BrokenMIME}
	return slices.ContainsFunc(problems(t, family, content), func(p userdata.Problem) bool { return slices.Contains(unreadable, p.Flaw) })
}

func theyRefuse(ctx context.Context, family, content string) error {
	options := bootstrap.Options{ClusterName: "demo", ClusterCIDR: new("10.0.0.0/16"), CustomUserData: &content}
	script := map[string]bootstrap.Bootstrapper{
		"AL2":          bootstrap.EKS{Options: options},
		"AL2023":       bootstrap.Nodeadm{Options: options},
		"Bottlerocket": bootstrap.Bottlerocket{Options: options},
	}[family]
	_, err := script.Script(ctx)
	return err
}

func TestWeRefuseWhatTheProviderCannotRead(t *testing.T) {
	for family, sound := range map[string]string{"AL2": archive, "AL2023": archive, "Bottlerocket": settings} {
		t.Run(family, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			refused := 0
			for range 3000 {
				content := damage(random, damage(random, sound))
				theirs := theyRefuse(t.Context(), family, content)
				if weRefuse(t, family, content) != (theirs != nil) {
					t.Fatalf("the provider's error is %v, and we disagree, for:\n%s", theirs, content)
				}
				if theirs != nil {
					refused++
				}
			}
			if refused < 300 || refused > 2700 {
				t.Errorf("%d of 3000 are refused, so one side is hardly tested", refused)
			}
		})
	}
}
