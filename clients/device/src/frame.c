#include "curvet/frame.h"

#include "base/bytes.h"
#include "base/ct.h"

/* SLIP (RFC 1055). */
enum { END = 0xC0, ESCAPE = 0xDB, ESCAPED_END = 0xDC, ESCAPED_ESCAPE = 0xDD };
enum { HEADER_SIZE = 4, CHECKSUM_SIZE = 4, CHUNK_SIZE = 64 };

/* Bit by bit and masked, because it also covers the secrets in flash. */
uint32_t curvet_crc32(uint32_t crc, const uint8_t *bytes, size_t len) {
  crc = ~crc;
  for (size_t i = 0; i < len; i++) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xEDB88320 & ct_mask32(crc & 1));
  }
  return ~crc;
}

typedef struct {
  void (*send)(void *context, const uint8_t *bytes, size_t len);
  void *context;
  size_t len;
  uint8_t chunk[CHUNK_SIZE];
} writer;

static void put(writer *w, uint8_t byte) {
  if (w->len == CHUNK_SIZE) {
    w->send(w->context, w->chunk, w->len);
    w->len = 0;
  }
  w->chunk[w->len++] = byte;
}

static void put_escaped(writer *w, const uint8_t *bytes, size_t len) {
  for (size_t i = 0; i < len; i++) {
    if (bytes[i] == END || bytes[i] == ESCAPE) {
      put(w, ESCAPE);
      put(w, bytes[i] == END ? ESCAPED_END : ESCAPED_ESCAPE);
    } else {
      put(w, bytes[i]);
    }
  }
}

void curvet_frame_write(const curvet_frame *frame,
                        void (*send)(void *context, const uint8_t *bytes, size_t len),
                        void *context) {
  const uint8_t header[HEADER_SIZE] = {frame->version, frame->type, (uint8_t)frame->sequence,
                                       (uint8_t)(frame->sequence >> 8)};
  uint8_t checksum[CHECKSUM_SIZE];
  store_le32(checksum,
             curvet_crc32(curvet_crc32(0, header, HEADER_SIZE), frame->body, frame->body_len));
  writer w = {.send = send, .context = context};
  put(&w, END); /* It ends whatever noise came before. */
  put_escaped(&w, header, HEADER_SIZE);
  put_escaped(&w, frame->body, frame->body_len);
  put_escaped(&w, checksum, CHECKSUM_SIZE);
  put(&w, END);
  send(context, w.chunk, w.len);
}

static bool parse(curvet_frame *frame, const uint8_t *bytes, size_t len) {
  if (len < CURVET_FRAME_OVERHEAD) return false;
  len -= CHECKSUM_SIZE;
  if (curvet_crc32(0, bytes, len) != load_le32(bytes + len)) return false;
  *frame = (curvet_frame){bytes[0], bytes[1], (uint16_t)(bytes[2] | bytes[3] << 8),
                          bytes + HEADER_SIZE, len - HEADER_SIZE};
  return true;
}

bool curvet_frame_read(curvet_frame *frame, curvet_frame_reader *reader, uint8_t byte) {
  if (byte == END) {
    bool whole = !reader->damaged && !reader->escaped && parse(frame, reader->buffer, reader->len);
    reader->len = 0;
    reader->escaped = reader->damaged = false;
    return whole;
  }
  if (reader->escaped) {
    reader->escaped = false;
    reader->damaged |= byte != ESCAPED_END && byte != ESCAPED_ESCAPE;
    byte = byte == ESCAPED_END ? END : ESCAPE;
  } else if (byte == ESCAPE) {
    reader->escaped = true;
    return false;
  }
  if (reader->len < reader->capacity) {
    reader->buffer[reader->len++] = byte;
  } else {
    reader->damaged = true;
  }
  return false;
}
