# RDNet's three necks between SegFormer's stock backbone and head. With four levels instead of
# five, DAD refines what FCE has left in slot 0.
_base_ = "segformer_eorssd.py"

model = dict(
    neck=[
        dict(type="RPLNeck", in_index=(2, 3), in_channels=(160, 256), channels=64),
        dict(type="FCENeck", in_index=(0, 1), in_channels=(32, 64), channels=64),
        dict(type="DADNeck", in_index=0, in_channels=64, channels=64),
    ],
    decode_head=dict(in_channels=[64, 64, 64, 256]),
    auxiliary_head=dict(type="ProportionHead"),
)
