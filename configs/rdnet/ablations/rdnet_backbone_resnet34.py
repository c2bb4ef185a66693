# Table VII. mmpretrain's ResNet keeps its stem to itself, so stage 1 serves as F1 and F2.
_base_ = "../rdnet_swin_eorssd.py"

zoo = "https://download.openmmlab.com/mmclassification/v0/"
weights = "resnet/resnet34_8xb32_in1k_20210831-f257d4e6.pth"
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.ResNet",
        depth=34,
        out_indices=(0, 1, 2, 3),
        init_cfg=dict(type="Pretrained", checkpoint=zoo + weights, prefix="backbone."),
    )
)
_base_.model.neck[0].in_channels = (256, 512)
_base_.model.neck[1].in_channels = (64, 128)
_base_.model.neck[2].in_channels = 64
_base_.model.neck.insert(0, dict(type="SelectNeck", in_index=(0, 0, 1, 2, 3)))
