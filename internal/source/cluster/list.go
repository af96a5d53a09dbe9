package cluster

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	fastjson "github.com/goccy/go-json"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/plumbline-k8s/plumbline/pkg/model"
)

const (
	// pageSize keeps a page of the largest claims at a few megabytes.
	pageSize = 250
	// mostRestarts ends a list that is always slower than etcd's compaction.
	mostRestarts = 3
)

// Query narrows a list.
type Query struct {
	// Selector is on labels, and Fields on fields.
	Selector, Fields string
	MetadataOnly     bool
}

type page struct {
	Metadata struct{ Continue string }
	Items    []fastjson.RawMessage
}

// List calls each for every object of a collection, a page at a time. When the API server has forgotten the list's
// position, it starts again, and passes over the objects that each has had.
func (c *Client) List(ctx context.Context, collection string, query Query, each func(data []byte) error) error {
	given := map[types.NamespacedName]bool{}
	token := ""
	restarts := 0
	for {
		current, err := c.page(ctx, collection, query, token)
		expired := apierrors.IsResourceExpired(err) || apierrors.IsGone(err)
		if expired && token != "" && restarts < mostRestarts {
			token = ""
			restarts++
			continue
		}
		if err != nil {
			return fmt.Errorf("listing %s: %w", path.Base(collection), err)
		}
		token = current.Metadata.Continue
		onlyPage := token == "" && len(given) == 0
		for _, item := range current.Items {
			if !onlyPage && !isFirstTime(item, given) {
				continue
			}
			err := each(item)
			if err != nil {
				return err
			}
		}
		if token == "" {
			return nil
		}
	}
}

func (c *Client) page(ctx context.Context, collection string, query Query, token string) (page, error) {
	request := c.rest.Get().AbsPath(collection).
		Param("limit", strconv.Itoa(pageSize)).
		Param("continue", token).
		Param("labelSelector", query.Selector).
		Param("fieldSelector", query.Fields)
	if query.MetadataOnly {
		request.SetHeader("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1")
	}
	data, err := body(ctx, request)
	if err != nil {
		return page{}, err
	}
	var decoded page
	err = fastjson.Unmarshal(data, &decoded)
	return decoded, err
}

// isFirstTime adds the object's name to those given, and reports whether it was new.
func isFirstTime(object []byte, given map[types.NamespacedName]bool) bool {
	var head struct {
		Metadata struct{ Namespace, Name string }
	}
	_ = fastjson.Unmarshal(object, &head) // the page was JSON, and a name is always a string
	// The decoder's strings share the memory of its copy of the whole object.
	name := types.NamespacedName{Namespace: strings.Clone(head.Metadata.Namespace), Name: strings.Clone(head.Metadata.Name)}
	known := given[name]
	given[name] = true
	return !known
}

// Objects lists a collection as models.
func (c *Client) Objects(ctx context.Context, collection string, query Query) ([]*model.Object, error) {
	objects := []*model.Object{}
	err := c.List(ctx, collection, query, func(data []byte) error {
		o, err := model.Decode(data)
		if err != nil {
			return err
		}
		objects = append(objects, o)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return objects, nil
}
