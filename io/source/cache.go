package source

import "sync"

const (
	cacheBytes = 64 << 20 // The last value is kept whatever its size.
	entryBytes = 48       // About what a map spends on an entry.
)

// cache keeps what was made from files that never change. When it is full it starts over.
type cache[T any] struct {
	mutex  sync.Mutex
	values map[string]T
	bytes  int
}

// get returns the value for a key, from load if it must. Load also estimates the value's size.
func (c *cache[T]) get(key string, load func() (T, int, error)) (T, error) {
	c.mutex.Lock()
	value, ok := c.values[key]
	if c.mutex.Unlock(); ok {
		return value, nil
	}
	value, bytes, err := load()
	if err != nil {
		return value, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.values == nil || c.bytes+bytes > cacheBytes {
		c.values, c.bytes = map[string]T{}, 0
	}
	c.values[key], c.bytes = value, c.bytes+len(key)+bytes
	return value, nil
}
