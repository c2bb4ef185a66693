# `mmrsod list` reads this file, and tests check the README and the manual against it.
# Results are our own measurements, by the matlab protocol. The paper's figures are not listed here.
Collections:
- Name: DCPNet
  License: Apache License 2.0
  Metadata:
    Training Data: [EORSSD, ORSSD]
  Paper:
    Title: Dual-Stream Feature Collaboration Perception Network for Salient Object Detection in
      Remote Sensing Images
    URL: https://doi.org/10.3390/electronics13183755
  README: configs/dcpnet/README.md

Models:
- Name: dcpnet_lite_eorssd
  In Collection: DCPNet
  Config: configs/dcpnet/dcpnet_lite_eorssd.py
  Metadata: {Training Data: EORSSD}
  Results:
  - Task: Salient Object Detection
    Dataset: EORSSD
    Metrics: {S: 0.8258, MAE: 0.0235, F_max: 0.7647, E_max: 0.9475}

- Name: dcpnet_pvt_r50_eorssd
  In Collection: DCPNet
  Config: configs/dcpnet/dcpnet_pvt_r50_eorssd.py
  Metadata:
    Training Data: EORSSD
    Parameters: 99369729
    Note: &authors For the authors' weights, see mmrsod convert.

- Name: dcpnet_pvt_r50_orssd
  In Collection: DCPNet
  Config: configs/dcpnet/dcpnet_pvt_r50_orssd.py
  Metadata:
    Training Data: ORSSD
    Parameters: 99369729
    Note: *authors
