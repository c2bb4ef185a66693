# The small model on MobileViT-S, whose own attention takes FWBM's place. For a GPU.
_base_ = "rdnet_small_eorssd.py"

rpl = dict(_base_.rpl, in_channels=(128, 640))
model = dict(
    # Its weights were trained on values from 0 to 1, with no mean subtracted.
    data_preprocessor=dict(mean=[0.0, 0.0, 0.0], std=[255.0, 255.0, 255.0]),
    backbone=dict(model_name="mobilevit_s.cvnets_in1k", renormalize=False, drop_path_rate=0.1),
    neck=[rpl],
    decode_head=dict(in_channels=(32, 64, 96, 96)),
)
optim_wrapper = dict(optimizer=dict(lr=1e-3))
