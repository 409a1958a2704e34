description: Computes with NUMA and huge pages
extends: mstr1-wrkr3-acmp2
roles:
  acmps: {huge_pages: "4,1024"}
