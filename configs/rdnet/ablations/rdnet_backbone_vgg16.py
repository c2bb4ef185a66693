# Table VII.
_base_ = "../rdnet_swin_eorssd.py"

zoo = "https://download.openmmlab.com/mmclassification/v0/"
weights = "vgg/vgg16_bn_batch256_imagenet_20210208-7e55cd29.pth"
rpl = dict(_base_.rpl, in_channels=(512, 512))
fce = dict(_base_.fce, in_channels=(128, 256))
dad = dict(_base_.dad, in_channels=64)
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.VGG",
        depth=16,
        norm_cfg=dict(type="BN"),
        out_indices=(0, 1, 2, 3, 4),
        init_cfg=dict(type="Pretrained", checkpoint=zoo + weights, prefix="backbone."),
    ),
    neck=[rpl, fce, dad],
)
