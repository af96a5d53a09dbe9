package watch

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

const (
	// pageSize bounds how many whole objects are in memory while a kind is listed.
	pageSize    = 250
	pageTimeout = time.Minute
)

// resourceClient is a typed, a dynamic or a metadata client for one resource.
type resourceClient[List runtime.Object] interface {
	List(context.Context, metav1.ListOptions) (List, error)
	Watch(context.Context, metav1.ListOptions) (apiwatch.Interface, error)
}

// mirror keeps a small view, a T, of each object of one resource.
type mirror[T any] interface {
	View(metav1.Object) T
	Put(T)
	Remove(T)
	Replace(views []T, revision string)
	// Failed is told why the watch has stopped. It starts again by itself.
	Failed(error)
}

// feed carries one resource from the API server into a mirror. It holds on to no whole object.
type feed[List runtime.Object, T any] struct {
	from resourceClient[List]
	into mirror[T]
	// labels and fields are selectors, and may be empty.
	labels, fields string
	// optional is true of what the server need not be allowed to read. A refusal is then no news.
	optional bool
	// isInterrupted, which may be nil, is kept true from a failure until the next watch begins.
	isInterrupted *atomic.Bool
	log           logr.Logger
}

// run lists and watches until the context ends, and starts again soon after any failure.
func (f feed[List, T]) run(ctx context.Context) {
	// client-go's own backoff grows to a minute, all of which we would be stale for.
	backoff := wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Jitter: 0.2, Steps: 10, Cap: 8 * time.Second}
	lister := &cache.ListWatch{
		ListWithContextFunc: func(context.Context, metav1.ListOptions) (runtime.Object, error) {
			return f.list(ctx) // the reflector's own context for a list never ends
		},
		WatchFuncWithContext: f.watch,
	}
	reflector := cache.NewReflectorWithOptions(lister, nil, f, cache.ReflectorOptions{Logger: &f.log, Backoff: &backoff})
	retry := backoff
	refusalKnown := f.optional
	for {
		err := reflector.ListAndWatchWithContext(logr.NewContext(ctx, f.log))
		if err != nil {
			f.noteInterruption(err)
		}
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			retry = backoff
			refusalKnown = f.optional
		case apierrors.IsForbidden(err) && refusalKnown:
			f.into.Failed(err)
		default:
			f.into.Failed(err)
			f.log.Info("the watch failed, and will start again", "error", err.Error())
			refusalKnown = refusalKnown || apierrors.IsForbidden(err)
		}
		sleep(ctx, retry.Step())
	}
}

func (f feed[List, T]) watch(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
	options.LabelSelector = f.labels
	options.FieldSelector = f.fields
	watcher, err := f.from.Watch(ctx, options)
	f.noteInterruption(err)
	return watcher, err
}

func (f feed[List, T]) noteInterruption(err error) {
	if f.isInterrupted != nil {
		f.isInterrupted.Store(err != nil)
	}
}

// list reads the present state, and trims each page before it reads the next. The reflector's own paging would hold
// every object in full until the last page.
func (f feed[List, T]) list(ctx context.Context) (*metav1.List, error) {
	all := new(metav1.List)
	options := metav1.ListOptions{LabelSelector: f.labels, FieldSelector: f.fields, Limit: pageSize}
	for {
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := f.from.List(pageCtx, options)
		cancel()
		if err != nil {
			return nil, err
		}
		err = meta.EachListItem(page, func(object runtime.Object) error {
			all.Items = append(all.Items, runtime.RawExtension{Object: f.trim(object)})
			return nil
		})
		if err != nil {
			return nil, err
		}
		position, err := meta.ListAccessor(page)
		if err != nil {
			return nil, err
		}
		options.Continue = position.GetContinue()
		if options.Continue == "" {
			all.ResourceVersion = position.GetResourceVersion()
			return all, nil
		}
	}
}

// views is list for a caller other than the reflector.
func (f feed[List, T]) views(ctx context.Context) (views []T, revision string, err error) {
	list, err := f.list(ctx)
	if err != nil {
		return nil, "", err
	}
	for _, item := range list.Items {
		views = f.appendView(views, item.Object)
	}
	return views, list.ResourceVersion, nil
}

// trimmed is a view in the guise of an object, which is what a reflector handles.
type trimmed[T any] struct {
	runtime.Object
	namespace, name string
	view            T
	// lost is true if the view could not be made.
	lost bool
}

// GetObjectMeta gives the reflector its key.
func (t *trimmed[T]) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: t.namespace, Name: t.name}
}

// trim makes an object's view. A panic costs that object, and not the server.
func (f feed[List, T]) trim(object any) (t *trimmed[T]) {
	if done, isTrimmed := object.(*trimmed[T]); isTrimmed {
		return done
	}
	whole := object.(metav1.Object)
	t = &trimmed[T]{namespace: whole.GetNamespace(), name: whole.GetName()}
	defer func() {
		if cause := recover(); cause != nil {
			f.log.Error(fmt.Errorf("%v", cause), "recovered from a panic", "namespace", t.namespace, "name", t.name)
			t.lost = true
		}
	}()
	t.view = f.into.View(whole)
	return t
}

func (f feed[List, T]) appendView(views []T, object any) []T {
	t := f.trim(object)
	if t.lost {
		return views
	}
	return append(views, t.view)
}

// The methods below make a feed the store of a reflector.

func (f feed[List, T]) Transformer() cache.TransformFunc {
	return func(object any) (any, error) { return f.trim(object), nil }
}

func (f feed[List, T]) Add(object any) error {
	if t := f.trim(object); !t.lost {
		f.into.Put(t.view)
	}
	return nil
}

func (f feed[List, T]) Update(object any) error { return f.Add(object) }

func (f feed[List, T]) Delete(object any) error {
	if t := f.trim(object); !t.lost {
		f.into.Remove(t.view)
	}
	return nil
}

func (f feed[List, T]) Replace(objects []any, revision string) error {
	views := make([]T, 0, len(objects))
	for _, object := range objects {
		views = f.appendView(views, object)
	}
	f.into.Replace(views, revision)
	return nil
}

func (f feed[List, T]) Resync() error { return nil }

// sleep reports whether the context is still alive afterwards.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
