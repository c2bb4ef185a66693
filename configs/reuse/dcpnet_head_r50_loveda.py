# DCPNet's head on a stock ResNet, for LoveDA. FWBM reduces the channels of the deepest feature map
# for the first deconvolution.
_base_ = "rdnet_head_r50_loveda.py"

model = dict(
    neck=dict(type="FWBMNeck", in_index=(3, 2), in_channels=(2048, 1024), channels=512, grid=16),
    decode_head=dict(type="DCPNetHead", in_channels=(256, 512, 1024, 512)),
)
