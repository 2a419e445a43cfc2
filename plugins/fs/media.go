package main

import (
	"bytes"
	"context"
	"path"
	"strings"

	mcprun "github.com/mcprun/mcprun/sdk-guest/go"
)

// readMediaFile gives an image or audio block only for a type that models' APIs
// take, since one of any other type fails the whole conversation.
func readMediaFile(_ context.Context, args pathArgs) ([]mcprun.Content, error) {
	name, err := resolve(args.Path)
	if err != nil {
		return nil, err
	}
	data, err := load(name, maxRead)
	if err != nil {
		return nil, cannot("read", name, err)
	}
	kind := mediaType(data)
	switch kind {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return []mcprun.Content{mcprun.Image(data, kind)}, nil
	case "audio/wav", "audio/mpeg":
		return []mcprun.Content{mcprun.Audio(data, kind)}, nil
	case "":
		// A drawing in SVG, or an error page that was saved under a picture's name.
		if text, _, err := decodeFile(data, ""); err == nil && isMedia(mimeType(name, "")) {
			return []mcprun.Content{mcprun.Text(shown(name) + " is text, not a picture or a sound that a model accepts. It holds:"), mcprun.Text(text)}, nil
		}
	}
	if !isMedia(kind) {
		return []mcprun.Content{mcprun.BlobResource(fileURI(name), blobType(name, data), data)}, nil
	}
	// Some hosts make an image block of any resource whose type is an image's.
	return []mcprun.Content{
		mcprun.BlobResource(fileURI(name), anyBytes, data),
		mcprun.Text(shown(name) + " is " + kind + ", which models do not accept. Have the user convert it to PNG, JPEG, GIF or WebP, or to WAV or MP3."),
	}, nil
}

const anyBytes = "application/octet-stream"

func isMedia(kind string) bool {
	return strings.HasPrefix(kind, "image/") || strings.HasPrefix(kind, "audio/")
}

// blobType goes by the bytes, and by the name only where that claims no picture or sound.
func blobType(name string, data []byte) string {
	if kind := mediaType(data); kind != "" {
		return kind
	}
	if kind := mimeType(name, anyBytes); !isMedia(kind) {
		return kind
	}
	return anyBytes
}

// signatures start a file of each type, with ? for any byte. net/http knows
// most of them, but would more than double the module's size.
var signatures = [][2]string{
	{"\x89PNG", "image/png"}, {"\xff\xd8\xff", "image/jpeg"}, {"GIF87a", "image/gif"}, {"GIF89a", "image/gif"},
	{"RIFF????WEBP", "image/webp"}, {"BM????\x00\x00\x00\x00", "image/bmp"}, {"II*\x00", "image/tiff"}, {"MM\x00*", "image/tiff"},
	{"\x00\x00\x01\x00?\x00", "image/x-icon"}, {"????ftypavif", "image/avif"}, {"????ftyphei", "image/heic"}, {"????ftypmif1", "image/heif"},
	{"RIFF????WAVE", "audio/wav"}, {"OggS\x00", "audio/ogg"}, {"fLaC", "audio/flac"}, {"????ftypM4A", "audio/mp4"}, {"FORM????AIF", "audio/aiff"},
	{"\xff\xfb", "audio/mpeg"}, {"\xff\xfa", "audio/mpeg"}, {"\xff\xf3", "audio/mpeg"}, {"\xff\xf2", "audio/mpeg"}, {"\xff\xe3", "audio/mpeg"},
	{"\xff\xf1", "audio/aac"}, {"\xff\xf9", "audio/aac"}, {"%PDF-", "application/pdf"},
}

// mediaType returns the type that a file's first bytes show, or "".
func mediaType(data []byte) string {
	if bytes.HasPrefix(data, []byte("ID3")) && len(data) > 3 && data[3] < '\t' { // a tag, which other sounds than MP3 may have
		const header = 10
		if len(data) > header {
			end := header + (int(data[6])<<21 | int(data[7])<<14 | int(data[8])<<7 | int(data[9]))
			if kind := signatureOf(data[min(end, len(data)):]); strings.HasPrefix(kind, "audio/") {
				return kind
			}
		}
		return "audio/mpeg"
	}
	return signatureOf(data)
}

func signatureOf(data []byte) string {
	for _, s := range signatures {
		matches := len(data) >= len(s[0])
		for i := 0; matches && i < len(s[0]); i++ {
			matches = s[0][i] == '?' || s[0][i] == data[i]
		}
		if matches {
			return s[1]
		}
	}
	return ""
}

// mimeType goes by the extension. Package mime would look for the system's
// tables, outside the grant.
func mimeType(name, otherwise string) string {
	switch extension := strings.ToLower(strings.TrimPrefix(path.Ext(name), ".")); extension {
	case "png", "jpeg", "gif", "webp", "bmp":
		return "image/" + extension
	case "jpg":
		return "image/jpeg"
	case "svg":
		return "image/svg+xml"
	case "wav", "ogg", "flac":
		return "audio/" + extension
	case "mp3":
		return "audio/mpeg"
	case "pdf", "json", "zip":
		return "application/" + extension
	case "html", "css", "csv":
		return "text/" + extension
	case "md":
		return "text/markdown"
	}
	return otherwise
}
