# Table VII. Five of ViT-B's layers, all at stride 16.
_base_ = "../rdnet_swin_eorssd.py"

zoo = "https://download.openmmlab.com/mmclassification/v0/"
weights = "vit/finetune/vit-base-p16_in21k-pre-3rdparty_ft-64xb64_in1k-384_20210928-98e8652b.pth"
rpl = dict(_base_.rpl, in_channels=(768, 768))
fce = dict(_base_.fce, in_channels=(768, 768))
dad = dict(_base_.dad, in_channels=768)
model = dict(
    backbone=dict(
        _delete_=True,
        type="mmpretrain.VisionTransformer",
        arch="base",
        img_size="input_size",
        out_indices=(0, 2, 5, 8, 11),
        out_type="featmap",
        init_cfg=dict(type="Pretrained", checkpoint=zoo + weights, prefix="backbone."),
    ),
    neck=[rpl, fce, dad],
)

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
