package model_test

import (
	"slices"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/testing/fixture"
	"github.com/plumbline-k8s/plumbline/pkg/model"
)

func TestExcuses(t *testing.T) {
	whole, named := model.Excuse{Rule: "limit"}, model.Excuse{Rule: "limit", What: "shop/cart"}
	for annotation, c := range map[string]struct {
		want     []model.Excuse
		silences bool
	}{
		"":                       {},
		"limit":                  {[]model.Excuse{whole}, true},
		"limits":                 {[]model.Excuse{{Rule: "limits"}}, false},
		"limit=":                 {[]model.Excuse{{Rule: "limit="}}, false},
		"limit=shop/cart":        {[]model.Excuse{named}, false},
		"limit=shop/cart, limit": {[]model.Excuse{named, whole}, true},
		" limit limit=shop/cart": {[]model.Excuse{whole, named}, true},
	} {
		pool := fixture.Decode(t, fixture.Web("own annotations: {plumbline/ignore: '"+annotation+"'}"))
		if !slices.Equal(pool.Excuses(), c.want) || pool.Ignores("limit") != c.silences {
			t.Errorf("%q has the entries %v, and silences the rule: %t", annotation, pool.Excuses(), pool.Ignores("limit"))
		}
	}
}
