# Table VII.
_base_ = "../rdnet_swin_eorssd.py"

zoo = "https://download.openmmlab.com/mmclassification/v0/"
weights = "vgg/vgg16_bn_batch256_imagenet_20210208-7e55cd29.pth"
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.VGG",
        depth=16,
        norm_cfg=dict(type="BN"),
        out_indices=(0, 1, 2, 3, 4),
        init_cfg=dict(type="Pretrained", checkpoint=zoo + weights, prefix="backbone."),
    )
)
_base_.model.neck[0].in_channels = (512, 512)
_base_.model.neck[1].in_channels = (128, 256)
_base_.model.neck[2].in_channels = 64
