package golden

import (
	"image"

	"github.com/assay/assay/internal/base/pngfile"
)

// PNG encodes an image.
//
// Deprecated: It is plumbing for the assay command, and is kept only so that programs which use it compile.
func PNG(pixels image.Image) []byte {
	return pngfile.Encode(pixels)
}
