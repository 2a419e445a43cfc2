motto: keep it short
