# args: text="Hello,world" n=3 v=[1,2.5,-3,1e21,0.1,"x"]
# args: text="ab" n=0 v=[]
# The operators and functions that make strings.
## no critic (BuiltinFunctions::ProhibitLvalueSubstr)
use v5.36;
use PerCUDA;

sub build :Kernel ($text, $n, $v) {
    my $line;
    $line .= "$_;" for @$v, $n / 7, $n == 3, $n == 4;
    my $edited = $text;
    substr($edited, 1, 1) = '<>';
    my $old = substr $edited, -1, 1, $n;
    my $chopped = chop $edited;
    return $line, "[@$v]", join('-', $n, @$v, $text), $text x $n, scalar reverse($text, $n), uc $text, lc $text,
      ucfirst lc $text, lcfirst uc $text, $edited, $old, $chopped, ($n . $n) + 1, length($n / 8), substr(1000 + $n, 1, 3),
      uc(substr $text, 1, 1);
}
