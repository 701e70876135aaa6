// The thin bridge between tree-sitter's runtime and Go: parse, then flatten.
#include <stdbool.h>
#include <stdint.h>

// The layout of Go's Node.
typedef struct {
  uint32_t start, end, next;
  uint16_t kind;
  uint8_t field, flags;
} FlatNode;

enum { FLAT_NAMED = 1, FLAT_MISSING = 2, FLAT_HAS_ERROR = 4, FLAT_EXTRA = 8 };

typedef struct {
  void *parser;
  const void *language;
  FlatNode *nodes;
  uint32_t count, capacity;
} FlatParser;

void flat_use_system_allocator(void);
FlatParser *flat_parser_new(const void *language);
void flat_parser_delete(FlatParser *self);

// Parses a text into self->nodes. One that needs more steps gets no nodes.
void flat_parse(FlatParser *self, const char *text, uint32_t length, bool keep_punctuation, int64_t steps);
