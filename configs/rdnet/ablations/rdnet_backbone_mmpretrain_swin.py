# The paper's Swin-B from mmpretrain, with stage 1 as both F1 and F2.
_base_ = "../rdnet_swin_eorssd.py"

zoo = "https://download.openmmlab.com/mmclassification/v0/"
weights = "swin-transformer/convert/swin_base_patch4_window12_384_22kto1k-d59b0d1d.pth"
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.SwinTransformer",
        arch="base",
        img_size="input_size",
        window_size=12,
        pad_small_map=True,
        out_indices=(0, 1, 2, 3),
        init_cfg=dict(type="Pretrained", checkpoint=zoo + weights, prefix="backbone."),
    ),
    neck=[dict(type="SelectNeck", in_index=(0, 0, 1, 2, 3)), _base_.rpl, _base_.fce, _base_.dad],
)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
