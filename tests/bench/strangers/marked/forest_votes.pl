# Classifies samples by the votes of decision trees, whose nodes are objects of two classes.
use v5.36;
use Scalar::Util 'blessed';
use PerCUDA;

package Node { sub new ($class, @fields) { bless {@fields}, $class } sub is_leaf ($self) { $self->isa('Leaf') } }
package Leaf { use parent -norequire, 'Node'; sub label ($self) { $self->{label} } }

package Split {
    use parent -norequire, 'Node';
    sub child_for ($self, $sample) { $sample->[ $self->{feature} ] < $self->{threshold} ? $self->{left} : $self->{right} }
}

sub classify :Kernel ($forest, $samples) {
    my @labels;
    for my $sample (@$samples) {
        my %votes;
        for my $tree (@$forest) {
            die 'not a tree' unless blessed $tree && $tree->can('is_leaf');
            my $node = $tree;
            $node = $node->child_for($sample) until $node->is_leaf;
            $votes{ $node->label }++;
        }
        my ($winner) = sort { $votes{$b} <=> $votes{$a} or $a cmp $b } keys %votes;
        push @labels, $winner;
    }
    return \@labels;
}

sub grow ($depth) {
    return Leaf->new(label => (qw(setosa versicolor virginica))[ rand 3 ]) if !$depth || rand() < 0.1;
    return Split->new(feature => int rand 4, threshold => rand, left => grow($depth - 1), right => grow($depth - 1));
}

my $n = shift // 200;
srand 12;
my %count;
$count{$_}++ for classify([ map { grow(7) } 1 .. 15 ], [ map { [ map {rand} 1 .. 4 ] } 1 .. $n ])->@*;
say "$_ $count{$_}" for sort keys %count;
