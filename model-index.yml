Import:
- configs/rdnet/metafile.yml
- configs/dcpnet/metafile.yml
