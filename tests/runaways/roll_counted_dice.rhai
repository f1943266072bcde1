loop { roll("((10000d1)d1)d6"); }
