# DCPNet as in its paper. The backbone returns five feature maps (slots): 0 to 3 are the
# transformer's fused stages, and 4 is the CNN's last stage. FWBM writes its output to slot 3.
fwbm = dict(type="FWBMNeck", in_index=(3, 4), in_channels=(512, 2048), channels=512)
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
        type="DualEncoder",
        transformer=dict(
            type="TimmEncoder", model_name="pvt_v2_b2.in1k", pretrained=True, drop_path_rate=0.1
        ),
        cnn=dict(
            type="TimmEncoder",
            model_name="resnet50.tv_in1k",
            pretrained=True,
            out_indices=(1, 2, 3, 4),
        ),
        fusion=[
            dict(type="MCIM", channels=128, exchange="spatial"),
            dict(type="MCIM", channels=256, exchange="spatial"),
            dict(type="MCIM", channels=512, exchange="channel"),
            dict(type="MCIM", channels=1024, exchange="channel"),
        ],
    ),
    neck=[fwbm],
    decode_head=dict(
        type="DCPNetHead",
        in_index=(0, 1, 2, 3),
        in_channels=(64, 128, 320, 512),
        channels=(64, 128, 320),
        loss_decode=[
            dict(type="BCELoss"),
            dict(type="SoftIoULoss"),
        ],
    ),
    train_cfg=dict(),
    test_cfg=dict(mode="whole"),
)
