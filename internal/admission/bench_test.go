package admission

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/plumbline-k8s/plumbline/internal/fixture"
)

// BenchmarkReview is for profiling. make bench measures the whole server.
func BenchmarkReview(b *testing.B) {
	h := newHarness(b, snapshot(b, 14, strings.Replace(fixture.Class, "main", "default", 1)), "")
	for _, route := range []string{"/validate", "/mutate"} {
		for _, kind := range []string{"nodepool", "nodeclaim"} {
			body, err := os.ReadFile("../../test/bench/testdata/" + kind + ".json")
			if err != nil {
				b.Fatal(err)
			}
			b.Run(route[1:]+"/"+kind, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					post := httptest.NewRequest(http.MethodPost, route, bytes.NewReader(body))
					post.Header.Set("Content-Type", "application/json")
					h.routes[route].ServeHTTP(httptest.NewRecorder(), post)
				}
			})
		}
	}
}
