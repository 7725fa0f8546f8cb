package modelfile

import (
	"errors"

	"github.com/opexplorer/opexplorer/internal/model"
)

func read([]byte, string, model.Options) (*model.Model, error) {
	return nil, errors.New("is of no known format")
}
