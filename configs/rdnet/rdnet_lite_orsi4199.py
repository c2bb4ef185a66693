# RDNet on MobileNetV3 and ORSI-4199, with a short schedule for a CPU.
_base_ = "rdnet_lite_eorssd.py"

train_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
val_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
test_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
