# RDNet on ORSI-4199, trained as in its paper.
_base_ = "rdnet_swin_eorssd.py"

train_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
test_dataloader = dict(dataset=dict(type="ORSI4199Dataset"))
