// Package pngfile writes images as PNG files.
package pngfile

import (
	"bytes"
	"image"
	"image/png"
)

// Encode encodes an image.
func Encode(pixels image.Image) []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, pixels) // only an empty image fails, and gives no bytes
	return b.Bytes()
}
