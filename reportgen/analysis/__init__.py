"""What the sections share: judged models, their comparison, the verdict and the gates. No prose."""
