// As much of SYCL as the tests of fixes use.
#pragma once
#include "../mock_device.h"

namespace sycl {
template <int> struct id {
  size_t index;
  operator size_t() const { return index; }
  size_t operator[](int) const { return index; }
};
struct event {
  void wait() { mock::device.finish(); }
};
struct handler {
  template <class F> event single_task(F f) { return mock::device.start(f), event(); }
  void depends_on(event) {}
  template <class F> event parallel_for(size_t n, event, F f) { return parallel_for(n, f); }
  template <class F> event host_task(F f) { return single_task(f); }
  template <class F> event parallel_for(size_t n, F f) {
    return single_task([=] { for (size_t i = 0; i < n; i++) f(id<1>{i}); });
  }
};
struct queue : handler, event {
  template <class F> event submit(F f) { return f(*this), event(); }
  event memcpy(void *to, const void *from, size_t bytes, event = {}) { return single_task([=] { ::memcpy(to, from, bytes); }); }
  event memset(void *to, int value, size_t bytes) { return single_task([=] { ::memset(to, value, bytes); }); }
  template <class T> event copy(const T *from, T *to, size_t n, event = {}) { return memcpy(to, from, n * sizeof(T)); }
  template <class T> event fill(void *to, const T &value, size_t n) {
    return parallel_for(n, [=](id<1> i) { static_cast<T *>(to)[i] = value; });
  }
};
#define MOCK_ALLOCATORS(kind)                                                                      \
  inline void *malloc_##kind(size_t bytes, const queue &) { return mock::device.allocate(bytes); } \
  inline void *aligned_alloc_##kind(size_t, size_t bytes, const queue &q) { return malloc_##kind(bytes, q); } \
  template <class T> T *malloc_##kind(size_t n, const queue &q) { return (T *)malloc_##kind(n * sizeof(T), q); }
MOCK_ALLOCATORS(device)
MOCK_ALLOCATORS(shared)
MOCK_ALLOCATORS(host)
inline void free(void *p, const queue &) { mock::device.release(p); }
} // namespace sycl
