# A frozen DINOv2 with a pyramid neck, trained with the field's usual techniques: the structure
# loss, deep supervision, an edge loss and multi-scale training.
_base_ = [
    "../_base_/datasets/eorssd_cpu.py",
    "../_base_/schedules/cosine_10e.py",
    "../_base_/default_runtime.py",
]

input_size = 224
model = dict(
    type="EncoderDecoder",
    data_preprocessor=dict(
        type="SegDataPreProcessor",
        mean=[123.675, 116.28, 103.53],
        std=[58.395, 57.12, 57.375],
        bgr_to_rgb=True,
        size_divisor=1,
    ),
    backbone=dict(
        type="TimmEncoder",
        model_name="vit_small_patch14_dinov2.lvd142m",
        out_indices=(2, 5, 8, 11),
        frozen_levels=4,
    ),
    neck=[dict(type="PyramidNeck", in_channels=384, channels=(32, 64, 96, 96))],
    decode_head=dict(
        type="SaliencyHead",
        in_channels=(32, 64, 96, 96),
        channels=(32, 48, 64),
        loss_decode=[dict(type="StructureLoss")],
        side_weights=(0.5, 0.25),
        edge_weight=0.5,
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)

train_dataloader = dict(collate_fn=dict(type="multi_scale_collate", divisor=14))
# The backbone's learning rate matters only if frozen_levels is lowered.
optim_wrapper = dict(
    paramwise_cfg=dict(custom_keys=dict(backbone=dict(lr_mult=0.01), conv_seg=dict(lr_mult=5)))
)
train_cfg = dict(val_interval=1)
default_hooks = dict(checkpoint=dict(save_best="S"))

__import__("mmrsod").resolve_input_size(globals())  # for mmseg's own tools
