#include "bridge.h"

#include <stdlib.h>

// The runtime is linked in by go-tree-sitter, whose header is not on our
// include path. TestFlatTreeMatchesCursor pins these declarations.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct { void *payload; uint32_t current_byte_offset; bool has_error; } TSParseState;
typedef struct { void *payload; bool (*progress_callback)(TSParseState *); } TSParseOptions;
typedef struct {
  void *payload;
  const char *(*read)(void *, uint32_t, TSPoint, uint32_t *);
  int encoding;
  uint32_t (*decode)(const uint8_t *, uint32_t, int32_t *);
} TSInput;

void ts_set_allocator(void *, void *, void *, void *);
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_with_options(void *, const void *, TSInput, TSParseOptions);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
bool ts_node_is_named(TSNode);
bool ts_node_is_missing(TSNode);
bool ts_node_is_extra(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

enum { TS_ERROR_SYMBOL = UINT16_MAX, TS_STEPS_PER_CALLBACK = 100 };

typedef struct {
  const char *bytes;
  uint32_t length;
  int64_t steps_left;
} Job;

void flat_use_system_allocator(void) { ts_set_allocator(NULL, NULL, NULL, NULL); }

static void start_parser(FlatParser *self) {
  self->parser = ts_parser_new();
  if (!ts_parser_set_language(self->parser, self->language)) abort();
}

FlatParser *flat_parser_new(const void *language) {
  FlatParser *self = calloc(1, sizeof *self);
  if (!self) abort();
  self->language = language;
  start_parser(self);
  return self;
}

void flat_parser_delete(FlatParser *self) {
  ts_parser_delete(self->parser);
  free(self->nodes);
  free(self);
}

static const char *read_text(void *payload, uint32_t offset, TSPoint point, uint32_t *length) {
  (void)point;
  Job *job = payload;
  *length = offset < job->length ? job->length - offset : 0;
  return *length ? job->bytes + offset : "";
}

static bool out_of_steps(TSParseState *state) {
  Job *job = state->payload;
  job->steps_left -= TS_STEPS_PER_CALLBACK;
  return job->steps_left < 0;
}

static FlatNode *push(FlatParser *self) {
  if (self->count == self->capacity) {
    self->capacity = self->capacity ? 2 * self->capacity : 1024;
    self->nodes = realloc(self->nodes, (size_t)self->capacity * sizeof(FlatNode));
    if (!self->nodes) abort();
  }
  return &self->nodes[self->count++];
}

// While a node is open, its next holds the index of its parent, so no stack is needed.
static void flatten(FlatParser *self, TSNode root, bool keep_punctuation) {
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  uint32_t open = 0;
  for (;;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    uint16_t field = ts_tree_cursor_current_field_id(&cursor);
    bool named = ts_node_is_named(node), broken = ts_node_has_error(node);
    bool descended = ts_tree_cursor_goto_first_child(&cursor);
    if (keep_punctuation || named || field || broken || descended) {
      uint16_t kind = ts_node_symbol(node);
      bool error = kind == TS_ERROR_SYMBOL;
      FlatNode *flat = push(self);
      *flat = (FlatNode){
          .start = ts_node_start_byte(node),
          .end = ts_node_end_byte(node),
          .next = descended ? open : self->count,
          .kind = error ? 0 : kind,
          .field = (uint8_t)field,
          .flags = (named ? FLAT_NAMED : 0) | (broken || error ? FLAT_HAS_ERROR : 0) |
                   (broken && ts_node_is_missing(node) ? FLAT_MISSING : 0) |
                   (ts_node_is_extra(node) ? FLAT_EXTRA : 0),
      };
    }
    if (descended) {
      open = self->count - 1;
      continue;
    }
    while (!ts_tree_cursor_goto_next_sibling(&cursor)) {
      if (!ts_tree_cursor_goto_parent(&cursor)) {
        ts_tree_cursor_delete(&cursor);
        return;
      }
      FlatNode *closed = &self->nodes[open];
      open = closed->next;
      closed->next = self->count;
    }
  }
}

void flat_parse(FlatParser *self, const char *text, uint32_t length, bool keep_punctuation, int64_t steps) {
  self->count = 0;
  Job job = {text, length, steps};
  void *tree = ts_parser_parse_with_options(self->parser, NULL, (TSInput){.payload = &job, .read = read_text},
                                            (TSParseOptions){&job, out_of_steps});
  if (tree) {
    flatten(self, ts_tree_root_node(tree), keep_punctuation);
    ts_tree_delete(tree);
  } else {
    // A reset does not clear all that a cancelled parse leaves behind.
    ts_parser_delete(self->parser);
    start_parser(self);
  }
}
