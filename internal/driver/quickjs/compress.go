package quickjs

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	"github.com/mcprun/mcprun/internal/engine/sandbox"
)

const (
	// maxBrotliQuality leaves out the highest levels, which cost the host far more time and memory.
	maxBrotliQuality = 6
	// compressionStep is how much is compressed between two looks at the call's deadline.
	compressionStep = 64 << 10
)

// compress returns data in the format "gzip", "zlib", "deflate", "brotli" or "zstd".
func compress(ctx context.Context, format string, level int, data []byte) (_ []byte, err error) {
	if len(data) > sandbox.MaxOutput {
		return nil, tooLarge()
	}
	var out bytes.Buffer
	var w io.WriteCloser
	switch format {
	case "gzip":
		w, err = gzip.NewWriterLevel(&out, level)
	case "zlib":
		w, err = zlib.NewWriterLevel(&out, level)
	case "deflate":
		w, err = flate.NewWriter(&out, level)
	case "brotli":
		w = brotli.NewWriterLevel(&out, min(max(level, 0), maxBrotliQuality))
	default:
		speed := min(zstd.EncoderLevelFromZstd(level), zstd.SpeedBetterCompression)
		w, err = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true), zstd.WithEncoderLevel(speed))
	}
	if err != nil {
		return nil, err
	}
	for piece := range slices.Chunk(data, compressionStep) {
		if _, err := w.Write(piece); err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
	}
	err = w.Close()
	return out.Bytes(), err
}

func decompress(format string, data []byte) ([]byte, error) {
	var out []byte
	r, err := decompressor(format, bytes.NewReader(data))
	if err == nil {
		defer r.Close()
		out, err = io.ReadAll(io.LimitReader(r, sandbox.MaxOutput+1))
	}
	switch {
	case len(data) == 0 || errors.Is(err, io.ErrUnexpectedEOF):
		return nil, &jsError{"Z_BUF_ERROR", "unexpected end of file"}
	case len(out) > sandbox.MaxOutput || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return nil, tooLarge()
	case err != nil:
		return nil, &jsError{"Z_DATA_ERROR", "Decompression failed: " + err.Error()}
	}
	return out, nil
}

func decompressor(format string, from io.Reader) (io.ReadCloser, error) {
	switch format {
	case "gzip":
		return gzip.NewReader(from)
	case "zlib":
		return zlib.NewReader(from)
	case "deflate":
		return flate.NewReader(from), nil
	case "brotli":
		return io.NopCloser(brotli.NewReader(from)), nil
	}
	decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(sandbox.MaxOutput))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func tooLarge() error {
	return &jsError{"ERR_BUFFER_TOO_LARGE", "mcprun takes at most 64 MiB of plain data for Brotli and Zstandard"}
}
