// Package memo caches filter designs that take longer to compute than a small call takes to run.
package memo

import "sync"

const capacity = 128

// Cache holds recent values. Its zero value is ready for concurrent use.
type Cache[K comparable, V any] struct {
	lock   sync.Mutex
	values map[K]V
}

// Get returns the value for key, and calls build if there is none. Callers share the value and must not modify it.
func (t *Cache[K, V]) Get(key K, build func() V) V {
	t.lock.Lock()
	value, ok := t.values[key]
	t.lock.Unlock()
	if ok {
		return value
	}
	value = build()
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.values == nil || len(t.values) >= capacity {
		t.values = map[K]V{}
	}
	t.values[key] = value
	return value
}
