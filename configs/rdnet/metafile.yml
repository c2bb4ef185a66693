# `mmrsod list` reads this file, and tests check the README and the manual against it.
# Results are our own measurements, by the matlab protocol. The paper's figures are not listed here.
Collections:
- Name: RDNet
  License: Apache License 2.0
  Metadata:
    Training Data: [EORSSD, ORSSD, ORSI-4199]
  Paper:
    Title: 'RDNet: Region Proportion-Aware Dynamic Adaptive Salient Object Detection Network in
      Optical Remote Sensing Images'
    URL: https://arxiv.org/abs/2603.12215
  README: configs/rdnet/README.md

Models:
- Name: shipped
  In Collection: RDNet
  Config: configs/rdnet/rdnet_shipped_eorssd.py
  Weights: mmrsod/weights/shipped.safetensors
  Metadata:
    Training Data: EORSSD
    Parameters: 3972221
    Note: The default model.
  Results:
  - Task: Salient Object Detection
    Dataset: EORSSD
    Metrics: {S: 0.9315, MAE: 0.0070, F_max: 0.8798, E_max: 0.9725}
  - Task: Salient Object Detection
    Dataset: ORSSD
    Metrics: {S: 0.9384, MAE: 0.0108, F_max: 0.9091, E_max: 0.9764}

- Name: large
  In Collection: RDNet
  Config: configs/rdnet/rdnet_hiera_eorssd.py
  Weights: mmrsod/weights/large.safetensors
  Metadata:
    Training Data: EORSSD
    Parameters: 27739142
    Note: More accurate than shipped. Downloads its backbone.
  Results:
  - Task: Salient Object Detection
    Dataset: EORSSD
    Metrics: {S: 0.9374, MAE: 0.0060, F_max: 0.8906, E_max: 0.9766}

- Name: rdnet-swin
  In Collection: RDNet
  Config: configs/rdnet/rdnet_swin_adapters_eorssd.py
  Weights: mmrsod/weights/rdnet-swin.safetensors
  Metadata:
    Training Data: EORSSD
    Parameters: 88214406
    Note: The most accurate model. Downloads its backbone.
  Results:
  - Task: Salient Object Detection
    Dataset: EORSSD
    Metrics: {S: 0.9384, MAE: 0.0050, F_max: 0.8918, E_max: 0.9798}

- Name: rdnet_lite_eorssd
  In Collection: RDNet
  Config: configs/rdnet/rdnet_lite_eorssd.py
  Metadata: {Training Data: EORSSD}
  Results:
  - Task: Salient Object Detection
    Dataset: EORSSD
    Metrics: {S: 0.9023, MAE: 0.0103, F_max: 0.8394, E_max: 0.9555}

- Name: rdnet_swin_eorssd
  In Collection: RDNet
  Config: configs/rdnet/rdnet_swin_eorssd.py
  Metadata: {Training Data: EORSSD}

- Name: rdnet_swin_orssd
  In Collection: RDNet
  Config: configs/rdnet/rdnet_swin_orssd.py
  Metadata: {Training Data: ORSSD}

- Name: rdnet_swin_orsi4199
  In Collection: RDNet
  Config: configs/rdnet/rdnet_swin_orsi4199.py
  Metadata: {Training Data: ORSI-4199}
