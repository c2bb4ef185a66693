# Table VII. mmpretrain's ResNet does not return its stem, so stage 1 serves as both F1 and F2.
_base_ = "../rdnet_swin_eorssd.py"

zoo = "https://download.openmmlab.com/mmclassification/v0/"
weights = "resnet/resnet34_8xb32_in1k_20210831-f257d4e6.pth"
rpl = dict(_base_.rpl, in_channels=(256, 512))
fce = dict(_base_.fce, in_channels=(64, 128))
dad = dict(_base_.dad, in_channels=64)
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.ResNet",
        depth=34,
        out_indices=(0, 1, 2, 3),
        init_cfg=dict(type="Pretrained", checkpoint=zoo + weights, prefix="backbone."),
    ),
    neck=[dict(type="SelectNeck", in_index=(0, 0, 1, 2, 3)), rpl, fce, dad],
)
