# args: sign=-1 n=6364136223846793005
# args: sign=1 n=6364136223846793005
use v5.36;
use List::Util qw(product);
use PerCUDA;

sub product_after_minus_one :Kernel ($sign, $n) { return product($sign, $n) % 8 }
