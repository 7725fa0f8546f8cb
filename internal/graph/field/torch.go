package field

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/opexplorer/opexplorer/ops"
)

// torchClass says how one of PyTorch's modules is written as a layer.
type torchClass struct {
	op Op
	// settings gives the setting that an argument stands for. "in" is the channels or features that it takes.
	settings map[string]string
	// defaults has settings for which no argument is printed.
	defaults map[string]string
}

var (
	convSettings = map[string]string{
		"0": "in", "1": "filters", "kernel_size": "window", "stride": "stride", "padding": "padding",
		"dilation": "dilation", "groups": "groups", "bias": "bias", "padding_mode": "padding_mode",
		"output_padding": "output_padding",
	}
	poolSettings = map[string]string{
		"0": "window", "1": "stride", "2": "padding",
		"kernel_size": "window", "stride": "stride", "padding": "padding", "dilation": "dilation", "ceil_mode": "ceil",
	}
	normSettings   = map[string]string{"0": "in", "affine": "affine", "elementwise_affine": "affine"}
	sizeSettings   = map[string]string{"0": "size", "output_size": "size"}
	resizeSettings = map[string]string{"scale_factor": "factor", "size": "size", "mode": "mode"}
	padSettings    = map[string]string{"0": "padding", "padding": "padding"}
	denseSettings  = map[string]string{
		"0": "in", "1": "filters", "in_features": "in", "out_features": "filters", "bias": "bias",
	}
)

// torchClasses lacks the activations, whose classes are spelled as in a stack.
var torchClasses = map[string]torchClass{
	"Conv2d":               {Conv, convSettings, nil},
	"ConvTranspose2d":      {ConvTranspose, convSettings, nil},
	"MaxPool2d":            {MaxPool, poolSettings, nil},
	"AvgPool2d":            {AvgPool, poolSettings, nil},
	"AdaptiveAvgPool2d":    {adaptiveAvg, sizeSettings, nil},
	"AdaptiveMaxPool2d":    {adaptiveMax, sizeSettings, nil},
	"Linear":               {dense, denseSettings, nil},
	"Flatten":              {flatten, nil, nil},
	"BatchNorm1d":          {batchNorm, normSettings, nil},
	"BatchNorm2d":          {batchNorm, normSettings, nil},
	"SyncBatchNorm":        {batchNorm, normSettings, nil},
	"FrozenBatchNorm2d":    {batchNorm, normSettings, map[string]string{"affine": "false"}},
	"InstanceNorm2d":       {instanceNorm, normSettings, nil},
	"LayerNorm":            {layerNorm, normSettings, nil},
	"LayerNorm2d":          {layerNorm, normSettings, nil},
	"GroupNorm":            {groupNorm, map[string]string{"0": "groups", "1": "in", "affine": "affine"}, nil},
	"PReLU":                {prelu, map[string]string{"num_parameters": "filters"}, nil},
	"Upsample":             {upsample, resizeSettings, nil},
	"UpsamplingNearest2d":  {upsample, resizeSettings, nil},
	"UpsamplingBilinear2d": {upsample, resizeSettings, map[string]string{"align_corners": "true"}},
	"PixelShuffle":         {pixelShuffle, map[string]string{"upscale_factor": "factor"}, nil},
	"ZeroPad2d":            {pad, padSettings, nil},
	"ConstantPad2d":        {pad, padSettings, nil},
	"ReflectionPad2d":      {pad, padSettings, map[string]string{"padding_mode": "reflect"}},
	"ReplicationPad2d":     {pad, padSettings, map[string]string{"padding_mode": "replicate"}},
	"CircularPad2d":        {pad, padSettings, map[string]string{"padding_mode": "circular"}},
	"StochasticDepth":      {"dropout", nil, nil},
	"DropPath":             {"dropout", nil, nil},
	"AlphaDropout":         {"dropout", nil, nil},
}

// layer translates a module without children. It also returns the channels or features that the module takes,
// or 0 if it takes any number.
func (m *module) layer() (l Layer, takes int, err error) {
	class, known := torchClasses[strings.TrimPrefix(m.class, "Lazy")]
	if !known {
		class.op = opWords[strings.ToLower(m.class)]
		// Another module that only has the name of a stack's operator, such as Add or Pool, may do anything.
		if class.op == "" || grammars[class.op].settings != "" && !class.op.Has("rate") {
			return l, 0, errors.New("is not a layer that a stack has")
		}
	}
	values := map[string]string{}
	maps.Copy(values, class.defaults)
	for _, key := range slices.Sorted(maps.Keys(m.arguments)) {
		if setting := class.settings[key]; setting != "" && m.arguments[key] != "none" {
			values[setting] = strings.TrimSuffix(strings.ReplaceAll(m.arguments[key], ".0x", "x"), ".0")
		}
	}
	if err := m.adjust(&class.op, values); err != nil {
		return l, 0, err
	}
	if takes, err = strconv.Atoi(cmp.Or(values["in"], "0")); err != nil || takes < 0 {
		return l, 0, errors.New("must take one number of channels or features")
	}
	delete(values, "in")
	d := newDraft(class.op)
	for _, setting := range slices.Sorted(maps.Keys(values)) {
		if err := d.set(setting, values[setting]); err != nil {
			return l, 0, errors.New("cannot be a layer: " + err.Error())
		}
	}
	if err := d.complete(); err != nil {
		return l, 0, err
	}
	if d.Op == adaptiveAvg && d.Window == (ops.HW{1, 1}) {
		d.Layer = newDraft(globalAvg).Layer
	}
	d.Path = m.path
	return d.Layer, takes, nil
}

// adjust deals with the arguments that PyTorch means otherwise than a stack does.
func (m *module) adjust(op *Op, values map[string]string) error {
	switch sides := strings.Split(values["padding"], "x"); {
	case op.IsPool():
		values["stride"] = cmp.Or(values["stride"], values["window"])
	case *op == upsample && values["size"] != "":
		*op = resize
	case *op == pad && len(sides) == 4: // left, right, top, bottom
		values["padding"] = sides[2] + ":" + sides[3] + "x" + sides[0] + ":" + sides[1]
	case *op == pad && len(sides) != 1:
		return errors.New("must pad four sides")
	case *op == flatten && (cmp.Or(m.arguments["start_dim"], "1") != "1" || cmp.Or(m.arguments["end_dim"], "-1") != "-1"):
		return errors.New("flattens only some axes")
	case op.Has("affine") && m.arguments["bias"] == "false" && values["affine"] != "false":
		return errors.New("has a scale and no bias, which no layer of a stack has")
	case (*op == softmax || *op == logSoftmax) && !slices.Contains([]string{"", "none", "1", "-1"}, m.arguments["dim"]):
		return errors.New("does not run along the channels")
	}
	return nil
}
