# RDNet as in its paper. The backbone returns five feature maps (slots): 0 is the stem, and 1 to 4
# are the stages. The necks write F^P to slot 0, F^W to slot 1 and F^A to slot 3. To change a neck
# in a child config, redefine its variable, and then list the necks again in `model`.
rpl = dict(type="RPLNeck", in_index=(3, 4), in_channels=(512, 1024), channels=64)
fce = dict(type="FCENeck", in_index=(1, 2), in_channels=(128, 256), channels=64)
dad = dict(type="DADNeck", in_index=0, in_channels=128, channels=64)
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
        model_name="swin_base_patch4_window12_384.ms_in22k_ft_in1k",
        pretrained=True,
        with_stem=True,
    ),
    neck=[rpl, fce, dad],
    decode_head=dict(
        type="RDNetHead",
        in_index=(0, 1, 3),
        in_channels=(64, 64, 64),
        channels=64,
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss"),
            dict(type="FMeasureLoss"),
        ],
    ),
    auxiliary_head=dict(type="ProportionHead"),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)
