package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/plumbline-k8s/plumbline/internal/text"
	"github.com/plumbline-k8s/plumbline/pkg/release"
)

// Environment is one cluster, and the part of a repository that is applied to it.
type Environment struct {
	Name string
	// Paths are files, folders or patterns, and Values are files for the charts among them. Both start from the
	// working folder.
	Paths, Values []string
	// Release and Target are zero where they are not set.
	Release, Target release.ID
}

type environment struct {
	Name    string   `yaml:"name"`
	Paths   pathList `yaml:"paths"`
	Values  pathList `yaml:"values"`
	Release string   `yaml:"release"`
	Target  string   `yaml:"targetRelease"`
}

var environmentKeys = []string{"name", "paths", "values", "release", "targetRelease"}

// pathList is a list, or one path without brackets.
type pathList []string

func (p *pathList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*p = pathList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(p))
}

func (p pathList) from(folder string) []string {
	var paths []string
	for _, path := range p {
		paths = append(paths, pathFrom(folder, path))
	}
	return paths
}

func buildEnvironments(written []environment, folder string) ([]Environment, error) {
	var built []Environment
	named := map[string]bool{}
	for i, e := range written {
		if strings.TrimSpace(e.Name) == "" {
			return nil, fmt.Errorf("environments[%d] has no name", i)
		}
		if named[e.Name] {
			return nil, fmt.Errorf("two environments are named %s", text.Quote(e.Name))
		}
		named[e.Name] = true
		one, err := e.build(folder)
		if err != nil {
			return nil, fmt.Errorf("environment %s: %w", text.Quote(e.Name), err)
		}
		built = append(built, one)
	}
	return built, nil
}

func (e environment) build(folder string) (Environment, error) {
	if len(e.Paths) == 0 || slices.Contains(e.Paths, "") {
		return Environment{}, errors.New("list its files or folders, such as paths: [clusters/prod]")
	}
	if err := CheckPatterns(e.Paths); err != nil {
		return Environment{}, err
	}
	id, err := KnownRelease(e.Release)
	if err != nil {
		return Environment{}, fmt.Errorf("release: %w", err)
	}
	target, err := KnownRelease(e.Target)
	if err != nil {
		return Environment{}, fmt.Errorf("targetRelease: %w", err)
	}
	return Environment{Target: target, Name: e.Name, Paths: e.Paths.from(folder), Values: e.Values.from(folder), Release: id}, nil
}

// CheckPatterns returns an error for the first path pattern that is malformed.
func CheckPatterns(patterns []string) error {
	for _, pattern := range patterns {
		if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return fmt.Errorf("%s is not a valid pattern: close its bracket or brace", text.Quote(pattern))
		}
	}
	return nil
}
