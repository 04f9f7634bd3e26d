"""The fields of point charges, and of charges on a grid."""
