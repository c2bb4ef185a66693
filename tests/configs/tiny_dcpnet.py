# DCPNet's parts with a few thousand weights.
_base_ = [__import__("mmrsod").config_path("dcpnet_lite_eorssd")]

fwbm = dict(type="FWBMNeck", in_channels=(8, 8), channels=8, mlp_channels=8, num_blocks=1)
model = dict(
    backbone=dict(
        transformer=dict(
            model_name="pvt_v2_b0",
            pretrained=False,
            depths=(1, 1, 1, 1),
            embed_dims=(4, 4, 8, 8),
            num_heads=(1, 1, 1, 1),
        ),
        cnn=dict(model_name="resnet10t", pretrained=False, channels=(4, 4, 8, 8), stem_width=4),
        fusion=[
            dict(type="MCIM", channels=4, exchange=exchange)
            for exchange in ("spatial", "spatial", "channel", "channel")
        ],
    ),
    neck=[fwbm],
    decode_head=dict(in_channels=(4, 4, 8, 8), channels=4),
)
