package catalog

// The Layers of the operators. Types, layouts and activations are left to chance.
var (
	convLayers = sharing("batch=1 dilation=1 groups=1",
		"size=224 channels=3 filters=64 kernel_size=7 stride=2 padding=3",                   // ResNet
		"size=14 channels=256 filters=256 kernel_size=3 stride=1 padding=1",                 // ResNet
		"size=28 channels=128 filters=256 kernel_size=3 stride=2 padding=1",                 // ResNet-18
		"size=56 channels=64 filters=128 kernel_size=1 stride=2 padding=valid",              // ResNet-18
		"size=7 channels=2048 filters=512 kernel_size=1 stride=1 padding=valid",             // ResNet-50
		"size=28 channels=256 filters=256 kernel_size=3 stride=1 padding=1 groups=32",       // ResNeXt-50
		"size=224 channels=3 filters=32 kernel_size=3 stride=2 padding=same_upper",          // MobileNet
		"size=56 channels=144 filters=24 kernel_size=1 stride=1 padding=valid",              // MobileNetV2
		"size=7 channels=320 filters=1280 kernel_size=1 stride=1 padding=valid",             // MobileNetV2
		"size=55 channels=16 filters=64 kernel_size=3 stride=1 padding=1",                   // SqueezeNet
		"size=28 channels=16 filters=32 kernel_size=5 stride=1 padding=2",                   // GoogLeNet
		"size=17 channels=128 filters=128 kernel_size=1x7 stride=1 padding=same_upper",      // Inception v3
		"size=224 channels=3 filters=64 kernel_size=11 stride=4 padding=2",                  // AlexNet
		"size=224 channels=3 filters=192 kernel_size=16 stride=16 padding=valid",            // DeiT-Ti
		"size=14 channels=6 filters=16 kernel_size=5 stride=1 padding=valid batch=64",       // LeNet-5
		"size=32 channels=16 filters=16 kernel_size=3 stride=1 padding=same_upper batch=16", // ResNet-20
	)
	depthwiseLayers = sharing("batch=1 dilation=1 multiplier=1",
		"size=112 channels=32 kernel_size=3 stride=1 padding=same_upper",            // MobileNet
		"size=7 channels=1024 kernel_size=3 stride=1 padding=same_upper",            // MobileNet
		"size=56 channels=144 kernel_size=3 stride=2 padding=same_upper",            // MobileNetV2
		"size=14 channels=672 kernel_size=5 stride=2 padding=2",                     // EfficientNet-B0
		"size=28 channels=192 kernel_size=7 stride=1 padding=3",                     // ConvNeXt-T
		"size=33 channels=576 kernel_size=3 stride=1 padding=same_upper dilation=2", // DeepLabv3
	)
	transposedLayers = sharing("batch=1 dilation=1 groups=1 output_padding=0",
		"size=8 channels=256 filters=128 kernel_size=4 stride=2 padding=1",       // DCGAN
		"size=32 channels=64 filters=3 kernel_size=4 stride=2 padding=1 batch=8", // DCGAN
		"size=14 channels=256 filters=256 kernel_size=2 stride=2 padding=valid",  // Mask R-CNN
		"size=16 channels=21 filters=21 kernel_size=16 stride=8 padding=4",       // FCN-8s
	)
	poolLayers = sharing("batch=1 dilation=1",
		"size=112 channels=64 window=3 stride=2 padding=1",                    // ResNet
		"size=7 channels=2048 window=7 stride=1 padding=valid",                // ResNet-50
		"size=28 channels=512 window=2 stride=2 padding=valid",                // VGG
		"size=55 channels=128 window=3 stride=2 padding=valid ceil_mode=true", // SqueezeNet
		"size=35 channels=192 window=3 stride=1 padding=same_upper",           // Inception v3
		"size=19 channels=512 window=13 stride=1 padding=6",                   // YOLOv4
	)
	maskLayers = sharing("dilation=1",
		"size=224 window=7 stride=2 padding=3",     // ResNet
		"size=400x704 window=3 stride=1 padding=1", // SBNet
	)
	elemwiseLayers = []string{"shape=1x64x56x56", "shape=1x7x7x2048", "shape=1x197x768", "shape=12x128x128"}
	padLayers      = []string{
		"shape=1x3x224x224 padding=[[0,0],[0,0],[3,3],[3,3]]", // ResNet
		"shape=1x56x56x144 padding=[[0,0],[0,1],[0,1],[0,0]]", // MobileNetV2
		"shape=16x16x16x16 padding=[[0,0],[8,8],[0,0],[0,0]]", // ResNet-20
	}
)

// sharing puts some settings before each layer's own, which override them.
func sharing(settings string, layers ...string) []string {
	for i, layer := range layers {
		layers[i] = settings + " " + layer
	}
	return layers
}
