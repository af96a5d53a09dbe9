// Command decode is the floor for plumbline check: it only decodes a folder's files.
package main

import (
	"log"
	"os"
	"path/filepath"

	"sigs.k8s.io/yaml"
)

func main() {
	files, err := filepath.Glob(filepath.Join(os.Args[1], "*.yaml"))
	for i := 0; err == nil && i < len(files); i++ {
		var data []byte
		if data, err = os.ReadFile(files[i]); err == nil {
			err = yaml.Unmarshal(data, new(map[string]any))
		}
	}
	if err != nil {
		log.Fatal(err)
	}
}
