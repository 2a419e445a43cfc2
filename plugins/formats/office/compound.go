package office

import (
	"errors"
	"io"

	"github.com/richardlehane/mscfb"
)

// compoundMagic starts a compound file: the container of Office 97 to 2003, and
// the wrapper of an encrypted package.
const compoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// describeCompound says what a compound file holds, and what to do about it.
func describeCompound(r io.ReaderAt) error {
	if file, err := mscfb.New(r); err == nil {
		for _, entry := range file.File {
			if len(entry.Path) > 0 {
				continue // part of an embedded object
			}
			switch entry.Name {
			case "EncryptedPackage", "EncryptionInfo":
				return ErrEncrypted
			case "WordDocument":
				return errors.New("it is in the old Word format (.doc): save it as .docx")
			case "Workbook", "Book":
				return errors.New("it is in the old Excel format (.xls): save it as .xlsx")
			case "PowerPoint Document":
				return errors.New("it is in the old PowerPoint format (.ppt): save it as .pptx")
			}
		}
	}
	return errors.New("it is an old Office file (.doc, .xls or .ppt) or an encrypted one: save it as .docx, .xlsx or .pptx without a password")
}
