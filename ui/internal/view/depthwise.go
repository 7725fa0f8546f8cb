package view

func init() {
	register(Kind{Name: "Depthwise", Order: 20, Ops: []string{"depthwise_conv2d"}, New: func(host Host) View {
		return newConv(host, "Channels never mix: each input channel has filters of its own, as many as the multiplier. "+
			"Step through the output channels with [ and ], and watch which input channel each one reads.")
	}})
}
