# args: digits:C=[[1,2,3,4,5],[9,0,0,7,1],[0,8,6,0,2],[4,4,1,9,3]] out:q=zeros:4x8
# args: digits:i=iota:35x3 out:d=zeros:35x8
# C-style for and foreach over ranges, reversed ranges and a row; the results depend on the order of the steps.
## no critic (ProhibitCommaSeparatedStatements)
use v5.36;
use PerCUDA;

sub read_digits :Kernel(size => 'digits', dim => 1) ($digits, $out) {
    my $row = $digits->[$x];
    my ($up, $down, $stride, $pairs, $topic, $each, $triangle) = (0, 0, 0, 0, 0, 0, 0);

    for my $i (0 .. $#$row) { $up = $up * 10 + $row->[$i] }
    foreach my $i (reverse 0 .. $#$row) { $down = $down * 10 + $row->[$i] }
    for (my $i = $#$row; $i >= 0; $i -= 2) { $stride = $stride * 10 + $row->[$i] }
    for (my ($i, $j) = (0, $#$row); $i < $j; $i++, $j--) { $pairs = $pairs * 100 + $row->[$i] - $row->[$j] }
    $topic = $topic * 3 + $_ * $row->[$_] for reverse(1 .. $#$row);
    for my $digit (@$row) { $each = $each * 2 - $digit }
    for my $i (1 .. $x % 5) {
        for (2 .. $i) { $triangle += $i * $_ }
    }
    my $k;
    for ($k = 1; $k <= $up; $k *= 3) { }

    $out->[$x][0] = $up;
    $out->[$x][1] = $down;
    $out->[$x][2] = $stride;
    $out->[$x][3] = $pairs;
    $out->[$x][4] = $topic;
    $out->[$x][5] = $each;
    $out->[$x][6] = $triangle;
    $out->[$x][7] = $k;
}
