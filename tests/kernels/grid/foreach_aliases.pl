# args: rows:d=[[1,2,3],[4,5,6.5]] out:d=zeros:2x4
# args: rows:C=[[1,2,3],[40,50,60]] out:d=zeros:2x4
# A loop's variable is the element itself, and the variable of that name outside is left alone.
## no critic (RequireLexicalLoopIterators)
use v5.36;
use PerCUDA;

sub aliases :Kernel(size => 'rows', dim => 1) ($rows, $out) {
    $_ *= 1.5 for @{ $rows->[$x] };
    my @local = (1, 2, 3);
    for my $item (@local) { $item += $rows->[$x][0] }
    $out->[$x][0] = $local[0] + $local[2];
    my $i = 77;
    for $i (1 .. 3) { $out->[$x][1] += $i }
    $out->[$x][2] = $i;
    for my $item (reverse $rows->[$x]->@*) { $out->[$x][3] = $out->[$x][3] * 10 + $item }
}
